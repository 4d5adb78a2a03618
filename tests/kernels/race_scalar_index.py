"""unsupported: a warp that loads the index after the store reads before the stack."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, stack, top):
    at = tl.load(top)  # here
    tl.store(top, at - 1)
    tl.store(out, tl.load(stack + at))


def kernel(stack, top):
    out = stack.new_zeros(1)
    _kernel[(1,)](out, stack, top)
    return out


def inputs():
    return torch.randn(4), torch.zeros(1, dtype=torch.int32)
