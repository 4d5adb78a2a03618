"""unsupported: every warp loads the pivot, and one may already have overwritten it."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    i = tl.arange(0, 64)
    pivot = tl.load(x)  # here
    tl.store(x + i, tl.load(x + i) - pivot)


def kernel(x):
    _kernel[(1,)](x)


def reference(x):
    x.sub_(x[0].clone())


def inputs():
    return (torch.randn(64),)
