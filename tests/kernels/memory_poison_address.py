"""refuted undefined-value: an index that a load left undefined is used as an address."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, index, out):
    i = tl.arange(0, 64)
    j = tl.load(index + i, mask=i < 50)
    v = tl.load(x + j)  # here
    tl.store(out + i, v, mask=i < 50)


def kernel(x):
    out = x.new_empty(50)
    _kernel[(1,)](x, torch.arange(50), out)
    return out


def reference(x):
    return x[:50].clone()


def inputs():
    return (torch.randn(64),)
