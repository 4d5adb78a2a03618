"""The cache slots of the accepted drafts, packed. -1 ends a request's accepted path."""

import torch
from _batches import ints
from sglang.kernels.ops.speculative.eagle import fill_accept_out_cache_loc_func


def kernel(accepted, slots, out):
    fill_accept_out_cache_loc_func(accepted, slots, out, len(accepted))


def reference(accepted, slots, out):
    kept = slots[accepted[accepted >= 0]]
    out[: len(kept)] = kept


def inputs(IDLE=0):
    # The first IDLE entries belong to requests that accept nothing.
    accepted = ints([-1] * IDLE + [0, 2, -1, 4, -1, -1, 8, 9, 11])
    return accepted, torch.randperm(12), torch.full((len(accepted),), -7)
