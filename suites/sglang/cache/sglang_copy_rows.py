"""Data parallelism's copy between a rank's rows and the gathered rows."""

import torch
from sglang.kernels.ops.memory.memcpy_triton import memcpy_triton


def kernel(gathered, own, start, count, scatter):
    target, source = (own, gathered) if scatter else (gathered, own)
    memcpy_triton(target, source, 0, start, count, scatter)


def reference(gathered, own, start, count, scatter):
    there, here = gathered.narrow(0, int(start), int(count)), own[: int(count)]
    target, source = (here, there) if scatter else (there, here)
    target.copy_(source)


def inputs(N=24, SCATTER=False):
    return torch.randn(7, N), torch.randn(3, N), torch.tensor(4), torch.tensor(2), SCATTER
