"""unknown: topk promises no order among equal values, so a tie is no witness."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 4)
    v = tl.load(x + i)
    tl.store(out, tl.max(tl.where(v == tl.max(v), i, 0)))


def kernel(x):
    out = torch.empty(1, dtype=torch.int64)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.topk(1).indices


def inputs():
    return (torch.randn(4),)
