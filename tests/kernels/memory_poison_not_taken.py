"""proved: a select drops the lanes that a load left undefined."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    v = tl.load(x + i, mask=i < 50)
    tl.store(out + i, tl.where(i < 50, v, 0.0))


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return torch.cat([x[:50], torch.zeros(14)])


def inputs():
    return (torch.randn(64),)
