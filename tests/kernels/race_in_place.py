"""proved: the everyday load, compute, store."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    i = tl.arange(0, 64)
    tl.store(x + i, tl.load(x + i) * 2.0)


def kernel(x):
    _kernel[(1,)](x)


def reference(x):
    x.mul_(2)


def inputs():
    return (torch.randn(64),)
