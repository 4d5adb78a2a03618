"""refuted data-race: a store is read back in another shape with no barrier."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, tmp, out):
    i = tl.arange(0, 64)
    tl.store(tmp + i, tl.load(x + i))
    j = tl.arange(0, 8)
    v = tl.load(tmp + j[:, None] * 8 + j[None, :])  # here
    tl.store(out + j, tl.sum(v, 1))


def kernel(x):
    out = x.new_empty(8)
    _kernel[(1,)](x, torch.empty_like(x), out)
    return out


def reference(x):
    return x.view(8, 8).sum(1)


def inputs():
    return (torch.randn(64),)
