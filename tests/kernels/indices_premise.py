"""unknown: the slots that would go out of bounds break a premise."""

import torch
import triton
import triton.language as tl

from lark_verify import indices


@triton.jit
def _kernel(x, slots, out):
    i = tl.arange(0, 64)
    slot = tl.load(slots + i)
    tl.store(out + slot, tl.load(x + i))


def kernel(x, slots):
    out = x.new_zeros(100)
    _kernel[(1,)](x, slots, out)
    return out


def requires(x, slots):
    return slots < 100


def inputs():
    slots = indices((64,), low=0, high=200, distinct=True, example=torch.arange(64))
    return torch.randn(64), slots
