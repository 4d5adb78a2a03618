"""proved: abs does nothing to an input that is not negative."""

import torch
import triton
import triton.language as tl

from lark_verify import floats


@triton.jit
def _kernel(x_ptr, out):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    tl.store(out + i, tl.abs(x))


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.clone()


def inputs():
    return (floats((64,), low=0),)
