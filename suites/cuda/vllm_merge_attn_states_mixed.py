"""vLLM's merge of attention in a batch where only the first tokens have a prefix."""

import torch
from _meanings import merged_attention
from vllm import _custom_ops as ops


def kernel(a, a_lse, b, b_lse, with_prefix):
    out, lse = b.new_empty(b.shape), b_lse.new_empty(b_lse.shape)
    ops.merge_attn_states(out, a, a_lse, b, b_lse, lse, with_prefix)
    return out, lse


def reference(a, a_lse, b, b_lse, with_prefix):
    out, lse = merged_attention(a, a_lse, b, b_lse)
    out[with_prefix:], lse[:, with_prefix:] = b[with_prefix:], b_lse[:, with_prefix:]
    return out, lse


def inputs(T=3, WITH_PREFIX=1, H=3, D=16, dtype=torch.bfloat16):
    a, b = (torch.randn(T, H, D + 8, dtype=dtype)[..., :D] for _ in range(2))
    return a, torch.randn(T, H).T, b, torch.randn(H, T), WITH_PREFIX
