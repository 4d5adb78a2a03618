"""unsupported: the result of an atomic depends on the schedule."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, counter, out):
    slot = tl.atomic_add(counter, 1)  # here
    tl.store(out + slot, tl.load(x + tl.program_id(0)))


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(64,)](x, torch.zeros(1, dtype=torch.int32), out)
    return out


def reference(x):
    return x.clone()


def inputs():
    return (torch.randn(64),)
