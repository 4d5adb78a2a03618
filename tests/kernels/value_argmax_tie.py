"""refuted wrong-value: the last of two equal maxima is not the first."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    v = tl.load(x + i)
    tl.store(out, tl.max(tl.where(v == tl.max(v), i, 0)))  # here


def kernel(x):
    out = torch.empty((), dtype=torch.int64)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.argmax()


def inputs():
    return (torch.randn(64),)
