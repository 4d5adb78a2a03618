"""proved: barriers stand between each store of the scalar and every warp's load of it."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x, state):
    i = tl.arange(0, 16)
    for row in range(2):
        s = tl.load(state)
        tl.debug_barrier()
        tl.store(state, s + 1)
        tl.debug_barrier()
        tl.store(out + 16 * row + i, tl.load(x + i) * s)


def kernel(x, state):
    out = x.new_empty(2, 16)
    _kernel[(1,)](out, x, state)
    return out


def reference(x, state):
    out = torch.stack([x * state, x * (state + 1)])
    state.add_(2)
    return out


def inputs():
    return torch.randn(16), torch.randn(1)
