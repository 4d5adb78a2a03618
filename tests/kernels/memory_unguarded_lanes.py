"""refuted uninitialized-read: the mask lets through a lane that the load left undefined."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x):
    i = tl.arange(0, 16)
    v = tl.load(x + i, mask=i < 10)  # here
    tl.store(out + i, tl.where((i <= 10) & (v > 0), v, 0.0))


def kernel(x):
    out = x.new_empty(16)
    _kernel[(1,)](out, x)
    return out


def inputs():
    return (torch.randn(10),)
