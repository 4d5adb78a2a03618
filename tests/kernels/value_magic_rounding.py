"""unknown: rounding by a large addend is right on a GPU, though not in exact arithmetic."""

import torch
import triton
import triton.language as tl

from lark_verify import floats


@triton.jit
def _kernel(x_ptr, out):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    tl.store(out + i, (x + 12582912.0) - 12582912.0)


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.round()


def inputs():
    return (floats((64,), low=-100, high=100),)
