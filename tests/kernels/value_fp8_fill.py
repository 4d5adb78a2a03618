"""proved: the fill of a load of fp8 is a cast of zero, which adds nothing to the sum."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x):
    i = tl.arange(0, 16)
    tl.store(out, tl.sum(tl.load(x + i, mask=i < 10, other=0.0).to(tl.float32)))


def kernel(x):
    out = x.new_empty(1, dtype=torch.float32)
    _kernel[(1,)](out, x)
    return out


def reference(x):
    return x.float().sum(0, keepdim=True)


def inputs():
    return (torch.randn(10).to(torch.float8_e4m3fn),)
