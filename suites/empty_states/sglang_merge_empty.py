"""SGLang's merge of two attention states, either or both of which may be empty."""

import math

import torch
from sglang.kernels.ops.attention.merge_state import merge_state_triton

from lark_verify import floats


def kernel(prefix, prefix_lse, suffix, suffix_lse):
    return merge_state_triton(prefix, prefix_lse, suffix, suffix_lse)


def reference(prefix, prefix_lse, suffix, suffix_lse):
    a, b = prefix_lse.exp()[..., None], suffix_lse.exp()[..., None]
    out = torch.where(a + b == 0, 0.0, (a * prefix + b * suffix) / (a + b))
    return out, torch.logaddexp(prefix_lse, suffix_lse)


def inputs(T=3, H=2, D=24):
    prefix_lse, suffix_lse = (floats((T, H), also=(-math.inf,)) for _ in range(2))
    return torch.randn(T, H, D), prefix_lse, torch.randn(T, H, D), suffix_lse
