"""refuted uninitialized-read: unwritten memory is stored to an argument that came in unwritten."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, stale, out):
    i = tl.arange(0, 64)
    junk = tl.load(stale + i)  # here
    tl.store(out + i, junk + tl.load(x + i))


def kernel(x, out):
    _kernel[(1,)](x, torch.empty_like(x), out)


def inputs():
    return torch.randn(64), torch.empty(64)
