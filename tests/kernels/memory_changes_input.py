"""refuted wrong-value: the right output, and a changed input."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    tl.store(out + i, tl.load(x + i))
    tl.store(x + i, 0.0)  # here


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.clone()


def inputs():
    return (torch.randn(64),)
