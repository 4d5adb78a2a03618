"""proved: the loop loads rows ahead, but none that an earlier round stores to."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    for row in tl.range(4, num_stages=3):
        at = x + 16 * row + tl.arange(0, 16)
        tl.store(at, tl.load(at) * 2)


def kernel(x):
    _kernel[(1,)](x)


def reference(x):
    x.mul_(2)


def inputs():
    return (torch.randn(4, 16),)
