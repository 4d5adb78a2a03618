"""proved: every program stores the same sum."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    tl.store(out, tl.sum(tl.load(x + i)))


def kernel(x):
    out = x.new_empty(())
    _kernel[(3,)](x, out)
    return out


def reference(x):
    return x.sum()


def inputs():
    return (torch.randn(64),)
