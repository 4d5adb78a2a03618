"""proved: argmax with ties to the left."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    tl.store(out, tl.argmax(tl.load(x + i), 0))


def kernel(x):
    out = torch.empty((), dtype=torch.int64)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.argmax()


def inputs():
    return (torch.randn(64),)
