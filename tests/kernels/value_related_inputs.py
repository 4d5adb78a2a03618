"""proved: an input that is computed from `floats` keeps its relation to it."""

import torch
import triton
import triton.language as tl

from lark_verify import floats


@triton.jit
def _kernel(y, out):
    i = tl.arange(0, 64)
    v = tl.load(y + i)
    tl.store(out + i, v * (1 - v))


def kernel(x, y):
    out = torch.empty_like(x)
    _kernel[(1,)](y, out)
    return out


def reference(x, y):
    return x.sigmoid() * (-x).sigmoid()


def inputs():
    x = floats(64)
    return x, x.sigmoid()
