"""refuted wrong-value: a store under a float's condition leaves a stale value."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    i = tl.arange(0, 64)
    v = tl.load(x + i)
    tl.store(x + i, -v, mask=v < -0.5)


def kernel(x):
    _kernel[(1,)](x)  # here


def reference(x):
    x.abs_()


def inputs():
    return (torch.randn(64),)
