"""refuted out-of-bounds: a load past the end, whose value is never used."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    tl.load(x + i + 1)  # here
    tl.store(out + i, tl.load(x + i))


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.clone()


def inputs():
    return (torch.randn(64),)
