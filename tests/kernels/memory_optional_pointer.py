"""proved: a tensor tests as true unless it is empty, and a mask guards the lanes with no fill."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x, bias, absent):
    i = tl.arange(0, 16)
    v = tl.load(x + i, mask=i < 10)
    if bias:
        v += tl.load(bias)
    if absent:
        v += tl.load(absent)
    tl.store(out + i, tl.where((i < 10) & (v > 0), v, 0.0))


def kernel(x, bias):
    out = x.new_empty(16)
    _kernel[(1,)](out, x, bias, x[:0])
    return out


def reference(x, bias):
    return torch.cat([(x + bias).relu(), x.new_zeros(6)])


def inputs():
    return torch.randn(10), torch.randn(1)
