"""unsupported: every warp loads the scalar for its part of the sum, maybe after the store."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x, state):
    s = tl.load(state)  # here
    tl.store(state, s + 1)
    tl.store(out, tl.sum(tl.load(x + tl.arange(0, 256)) * s))


def kernel(x, state):
    out = x.new_zeros(1)
    _kernel[(1,)](out, x, state)
    return out


def reference(x, state):
    out = x.sum() * state
    state.add_(1)
    return out


def inputs():
    return torch.randn(256), torch.randn(1)
