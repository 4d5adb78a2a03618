"""The first few slots of each request's window of drafts, packed."""

import torch
from sglang.kernels.ops.speculative.cache_locs import fill_front_out_cache_loc_func


def kernel(counts, windows):
    slots = windows.new_empty(int(counts.sum()))
    fill_front_out_cache_loc_func(counts, windows.flatten(), slots)
    return slots


def reference(counts, windows):
    return torch.cat([row[:n] for row, n in zip(windows, counts.tolist(), strict=True)])


def inputs(DRAFTS=4):
    return torch.tensor([1, 0, DRAFTS, 2]), torch.randperm(4 * DRAFTS).view(4, DRAFTS)
