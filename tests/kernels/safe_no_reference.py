"""safe: no reference, and no fault."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    tl.store(out + i, tl.sqrt(tl.load(x + i)))


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def inputs():
    return (torch.randn(64),)
