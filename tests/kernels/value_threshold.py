"""refuted wrong-value: `>=` for `>` shows only at the threshold."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x_ptr, out):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    tl.store(out + i, tl.where(x >= 0.375, x, 0.0))  # here


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return torch.where(x > 0.375, x, 0)


def inputs():
    return (torch.randn(64),)
