"""proved: no tile depends on the total, and the scalar that one depends on is not stored to."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x, state):
    total, scale = tl.load(state), tl.load(state + 1)
    for k in range(2):
        total += tl.sum(tl.load(x + 128 * k + tl.arange(0, 128)) * scale)
    tl.store(state, total)
    tl.store(out, total)


def kernel(x, state):
    out = x.new_zeros(1)
    _kernel[(1,)](out, x, state)
    return out


def reference(x, state):
    state[0] += x.sum() * state[1]
    return state[:1].clone()


def inputs():
    return torch.randn(256), torch.randn(2)
