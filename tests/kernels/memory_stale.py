"""refuted uninitialized-read: a sum starts from what torch.empty left."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    before = tl.load(out + i)  # here
    tl.store(out + i, before + tl.load(x + i))


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.clone()


def inputs():
    return (torch.randn(64),)
