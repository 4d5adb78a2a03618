"""refuted data-race: slots that may repeat race, though the example's do not."""

import torch
import triton
import triton.language as tl

from lark_verify import indices


@triton.jit
def _kernel(x, slots, out):
    i = tl.arange(0, 64)
    slot = tl.load(slots + i)
    tl.store(out + slot, tl.load(x + i))  # here


def kernel(x, slots):
    out = x.new_zeros(100)
    _kernel[(1,)](x, slots, out)
    return out


def inputs():
    return torch.randn(64), indices((64,), low=0, high=100, example=torch.arange(64))
