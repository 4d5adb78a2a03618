"""proved: a barrier orders the loads of an in-place reversal before its stores."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    i = tl.arange(0, 64)
    v = tl.load(x + i)
    tl.debug_barrier()
    tl.store(x + 63 - i, v)


def kernel(x):
    _kernel[(1,)](x)


def reference(x):
    x.copy_(x.flip(0))


def inputs():
    return (torch.randn(64),)
