"""refuted uninitialized-read: a store that lost its mask writes past a view of unwritten memory."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    v = tl.load(x + i, mask=i < 50)  # here
    tl.store(out + i, v)


def kernel(x, out):
    _kernel[(1,)](x, out)


def reference(x, out):
    out.copy_(x)


def inputs():
    return torch.randn(50), torch.empty(64)[:50]
