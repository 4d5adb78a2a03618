"""proved: each store waits for the load of its cell, though the shapes differ."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    i = tl.arange(0, 64)
    v = tl.reshape(tl.load(x + i), (8, 8))
    j = tl.arange(0, 8)
    tl.store(x + j[:, None] * 8 + j[None, :], v + 1.0)


def kernel(x):
    _kernel[(1,)](x)


def reference(x):
    x.add_(1)


def inputs():
    return (torch.randn(64),)
