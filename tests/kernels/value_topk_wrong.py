"""refuted wrong-value: the smallest for the largest needs no tie."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 4)
    v = tl.load(x + i)
    tl.store(out, tl.max(tl.where(v == tl.min(v), i, 0)))  # here


def kernel(x):
    out = torch.empty(1, dtype=torch.int64)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.topk(1).indices


def inputs():
    return (torch.randn(4),)
