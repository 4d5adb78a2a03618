"""unsupported: each round loads ahead what the round before it stores, barrier or not."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x):
    for row in tl.range(3, num_stages=3):
        at = x + 16 * row + tl.arange(0, 16)
        tl.store(at + 16, tl.load(at))  # here
        tl.debug_barrier()


def kernel(x):
    _kernel[(1,)](x)


def reference(x):
    x[1:] = x[0].clone()


def inputs():
    return (torch.randn(4, 16),)
