"""unsupported: every warp loads the bound for itself, so their loops may differ."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x, state):
    rounds = tl.load(state)  # here
    tl.store(state, 0)
    total = 0.0
    for _ in range(rounds):
        total += tl.sum(tl.load(x + tl.arange(0, 256)))
    tl.store(out, total)


def kernel(x, state):
    out = x.new_zeros(1)
    _kernel[(1,)](out, x, state)
    return out


def reference(x, state):
    out = x.sum() * state
    state.zero_()
    return out


def inputs():
    return torch.randn(256), torch.tensor([2], dtype=torch.int32)
