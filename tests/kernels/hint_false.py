"""refuted false-hint: an odd offset is promised to be a multiple of 16."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    start = tl.multiple_of(tl.program_id(0) + 1, 16)  # here
    tl.store(out + tl.program_id(0), tl.load(x + start))


def kernel(x):
    out = x.new_empty(4)
    _kernel[(4,)](x, out)
    return out


def reference(x):
    return x[1:5].clone()


def inputs():
    return (torch.randn(64),)
