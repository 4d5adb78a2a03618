"""vLLM's merge of attention over a prefix and a suffix. A log-sum-exp is [heads, tokens]."""

import torch
from _meanings import merged_attention
from vllm import _custom_ops as ops


def kernel(a, a_lse, b, b_lse):
    out, lse = torch.empty_like(a), torch.empty_like(a_lse)
    ops.merge_attn_states(out, a, a_lse, b, b_lse, lse)
    return out, lse


def reference(a, a_lse, b, b_lse):
    return merged_attention(a, a_lse, b, b_lse)


def inputs(T=3, H=5, D=128, dtype=torch.bfloat16):
    a, b = (torch.randn(T, H, D, dtype=dtype) for _ in range(2))
    return a, torch.randn(H, T), b, torch.randn(H, T)
