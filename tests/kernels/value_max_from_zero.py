"""refuted wrong-value: a maximum that starts at zero is wrong when all inputs are negative."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x_ptr, out):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    tl.store(out + i, x - tl.maximum(tl.max(x), 0.0))  # here


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x - x.max()


def inputs():
    return (torch.randn(64),)
