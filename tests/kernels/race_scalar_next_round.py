"""unsupported: no barrier follows the load of the scalar before the next round stores to it."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x, state):
    for row in range(2):
        tl.store(state, row + 1.0)
        tl.debug_barrier()
        s = tl.load(state)  # here
        tl.store(out + row, tl.sum(tl.load(x + tl.arange(0, 256)) * s))


def kernel(x):
    out = x.new_zeros(2)
    _kernel[(1,)](out, x, x.new_zeros(1))
    return out


def inputs():
    return (torch.randn(256),)
