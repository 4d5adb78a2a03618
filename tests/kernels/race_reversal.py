"""refuted data-race: an in-place reversal stores where another lane loads."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    i = tl.arange(0, 64)
    v = tl.load(x + i)
    tl.store(x + 63 - i, v)  # here


def kernel(x):
    _kernel[(1,)](x)


def reference(x):
    x.copy_(x.flip(0))


def inputs():
    return (torch.randn(64),)
