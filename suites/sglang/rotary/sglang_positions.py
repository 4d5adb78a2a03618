"""The position of each new token of a prefill, and where each request's tokens start."""

import torch
from _batches import ints, offsets
from sglang.kernels.ops.attention.position import compute_position_triton


def kernel(cached, new, total):
    return compute_position_triton(cached, new, total)


def reference(cached, new, total):
    runs = [start + torch.arange(n) for start, n in zip(cached.tolist(), new.tolist(), strict=True)]
    return torch.cat(runs), offsets(new.tolist())[:-1]


def inputs(LONG=515):
    return ints([7, 0, 3, 0]), ints([LONG, 2, 0, 1]), LONG + 3
