"""unsupported: an atomic add and an atomic max on one cell do not commute."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    if tl.program_id(0) == 0:
        tl.atomic_add(out, 3)
    else:
        tl.atomic_max(out, 5)  # here


def kernel(x):
    out = torch.zeros(1, dtype=torch.int32)
    _kernel[(2,)](x, out)
    return out


def reference(x):
    return torch.full((1,), 5, dtype=torch.int32)


def inputs():
    return (torch.randn(64),)
