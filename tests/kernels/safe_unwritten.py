"""refuted unwritten-output: no reference, and half of the output is left unwritten."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 32)
    tl.store(out + i, tl.load(x + i))


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)  # here
    return out


def inputs():
    return (torch.randn(64),)
