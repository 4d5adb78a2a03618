"""proved: a scalar that only feeds a scalar store stays with one thread."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    for _ in range(3):
        tl.store(x, tl.load(x) + 1.0)


def kernel(x):
    _kernel[(1,)](x)


def reference(x):
    x[0] += 3


def inputs():
    return (torch.randn(64),)
