"""refuted data-race: one program clears the cell that all add to."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    if tl.program_id(0) == 0:
        tl.store(out, 0.0)
    tl.atomic_add(out, tl.load(x + tl.program_id(0)))  # here


def kernel(x):
    out = x.new_empty(())
    _kernel[(64,)](x, out)
    return out


def reference(x):
    return x.sum()


def inputs():
    return (torch.randn(64),)
