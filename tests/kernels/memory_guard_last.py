"""proved: a test that holds the mask guards the lanes with no fill from either side."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x, y):
    i = tl.arange(0, 16)
    a = tl.load(x + i, mask=i < 10)
    b = tl.load(y + i, mask=i < 10)
    live = (i < 10) & (a > 0)
    tl.store(out + i, tl.where((b > 0) & live, a, 0.0))


def kernel(x, y):
    out = x.new_empty(16)
    _kernel[(1,)](out, x, y)
    return out


def reference(x, y):
    return torch.cat([torch.where((x > 0) & (y > 0), x, 0.0), x.new_zeros(6)])


def inputs():
    return torch.randn(10), torch.randn(10)
