"""proved: both sides leave half of an argument unwritten."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 32)
    tl.store(out + i, tl.load(x + i))


def kernel(x, out):
    _kernel[(1,)](x, out)


def reference(x, out):
    out[:32] = x[:32]


def inputs():
    return torch.randn(64), torch.empty(64)
