"""refuted data-race: programs add to one cell with a plain load and store."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    total = tl.load(out) + tl.load(x + tl.program_id(0))  # here
    tl.store(out, total)


def kernel(x):
    out = x.new_zeros(())
    _kernel[(64,)](x, out)
    return out


def reference(x):
    return x.sum()


def inputs():
    return (torch.randn(64),)
