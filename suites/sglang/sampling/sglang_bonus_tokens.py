"""The last token that each request accepted."""

import torch
from _batches import ints
from sglang.kernels.ops.speculative.eagle import fill_bonus_tokens_func


def kernel(accepted, counts):
    last = accepted.new_empty(len(counts))
    fill_bonus_tokens_func(accepted, counts, last, accepted.shape[1], len(counts))
    return last


def reference(accepted, counts):
    return accepted[torch.arange(len(counts)), counts - 1]


def inputs(STEPS=4):
    return torch.randint(100, (3, STEPS), dtype=torch.int32), ints([1, STEPS, min(2, STEPS)])
