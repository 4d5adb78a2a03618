"""unknown: right for every distinct choice, but one sample proves nothing."""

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


def reference(x, slots):
    return x.new_zeros(100).index_put((slots,), x)


def inputs():
    return torch.randn(64), indices((64,), low=0, high=100, distinct=True)
