"""refuted data-race: two lanes of one store write one cell."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    tl.store(out + i // 2, tl.load(x + i))  # here


def kernel(x):
    out = x.new_empty(32)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x[1::2].clone()


def inputs():
    return (torch.randn(64),)
