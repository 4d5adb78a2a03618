"""vLLM's merge of the attention over a prefix with the attention over a suffix."""

import torch
from vllm.v1.attention.ops.triton_merge_attn_states import merge_attn_states


def kernel(out, out_lse, prefix, prefix_lse, suffix, suffix_lse):
    merge_attn_states(out, prefix, prefix_lse, suffix, suffix_lse, out_lse)


def reference(out, out_lse, prefix, prefix_lse, suffix, suffix_lse):
    lse = torch.stack([prefix_lse, suffix_lse])  # part, head, token
    share = lse.softmax(0).transpose(1, 2)[..., None]
    out.copy_(share[0] * prefix + share[1] * suffix)
    out_lse.copy_(lse.logsumexp(0))


def inputs(T=3, H=2, D=80, dtype=torch.bfloat16):
    prefix, suffix = (torch.randn(T, H, D, dtype=dtype) for _ in range(2))
    out, out_lse = torch.empty(T, H, D, dtype=dtype), torch.empty(H, T)
    return out, out_lse, prefix, torch.randn(H, T), suffix, torch.randn(H, T)
