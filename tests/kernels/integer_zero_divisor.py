"""refuted integer-overflow: program 0 divides by zero."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    j = 8 // tl.program_id(0)  # here
    tl.store(out + tl.program_id(0), tl.load(x + (j & 7)))


def kernel(x):
    out = x.new_empty(4)
    _kernel[(4,)](x, out)
    return out


def inputs():
    return (torch.randn(64),)
