"""unsupported: after the swaps, the scalar comes from the tensor that is stored to."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(out, x, a, b):
    source, target, last = a, b, a + 0
    for _ in range(2):
        last = source
        source, target = target, source
    s = tl.load(last)  # here
    tl.store(b, s + 1)
    tl.store(out, tl.sum(tl.load(x + tl.arange(0, 256)) * s))


def kernel(x, a, b):
    out = x.new_zeros(1)
    _kernel[(1,)](out, x, a, b)
    return out


def reference(x, a, b):
    out = x.sum() * b
    b.add_(1)
    return out


def inputs():
    return torch.randn(256), torch.randn(1), torch.randn(1)
