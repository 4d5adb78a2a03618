"""vLLM's merge of two attention states, either or both of which may be empty."""

import math

import torch
from vllm.v1.attention.ops.triton_merge_attn_states import merge_attn_states

from lark_verify import floats


def kernel(out, out_lse, prefix, prefix_lse, suffix, suffix_lse):
    merge_attn_states(out, prefix, prefix_lse, suffix, suffix_lse, out_lse)


def reference(out, out_lse, prefix, prefix_lse, suffix, suffix_lse):
    a, b = prefix_lse.T.exp()[..., None], suffix_lse.T.exp()[..., None]
    out.copy_(torch.where(a + b == 0, 0.0, (a * prefix + b * suffix) / (a + b)))
    out_lse.copy_(torch.logaddexp(prefix_lse, suffix_lse))


def inputs(T=3, H=2, D=24):
    prefix_lse, suffix_lse = (floats((H, T), also=(-math.inf,)) for _ in range(2))
    out, out_lse = torch.empty(T, H, D), torch.empty(H, T)
    return out, out_lse, torch.randn(T, H, D), prefix_lse, torch.randn(T, H, D), suffix_lse
