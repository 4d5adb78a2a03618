"""SGLang's merge of two attention states."""

import torch
from sglang.kernels.ops.attention.merge_state import merge_state_triton


def kernel(prefix, prefix_lse, suffix, suffix_lse):
    return merge_state_triton(prefix, prefix_lse, suffix, suffix_lse)


def reference(prefix, prefix_lse, suffix, suffix_lse):
    a, b = prefix_lse.exp()[..., None], suffix_lse.exp()[..., None]
    out = (a * prefix + b * suffix) / (a + b)
    return out.to(prefix.dtype), torch.logaddexp(prefix_lse, suffix_lse)


def inputs(T=3, H=2, D=80, dtype=torch.bfloat16):
    prefix, suffix = (torch.randn(T, H, D, dtype=dtype) for _ in range(2))
    return prefix, torch.randn(T, H), suffix, torch.randn(T, H)
