"""The position of each new token of a prefill, and where each request's tokens start."""

import torch
from _batches import ints, offsets
from sglang.kernels.ops.attention.position import compute_position_triton


def kernel(cached, new, total):
    return compute_position_triton(cached, new, total)


def reference(cached, new, total):
    firsts = cached.tolist() or [0] * len(new)
    runs = [start + torch.arange(n) for start, n in zip(firsts, new.tolist(), strict=True)]
    return torch.cat(runs), offsets(new.tolist())[:-1]


def inputs(LONG=515, CACHED=True):
    return ints([7, 0, 3, 0] if CACHED else []), ints([LONG, 2, 0, 1]), LONG + 3
