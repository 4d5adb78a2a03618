"""The slots of the drafts that the target model verifies. UNIFORM takes the newer kernel."""

import torch
from _requests import request_table, slots_of
from sglang.kernels.ops.speculative import cache_locs


def kernel(table, rows, lengths, drafts, uniform):
    batch = len(rows), drafts, table.device
    if uniform:
        return cache_locs.assign_extend_cache_locs_uniform_func(rows, table, lengths, *batch)
    return cache_locs.assign_extend_cache_locs_func(rows, table, lengths, lengths + drafts, *batch)


def reference(table, rows, lengths, drafts, uniform):
    return torch.cat(slots_of(table, rows, lengths, torch.full_like(lengths, drafts))).long()


def inputs(DRAFTS=67, UNIFORM=True):
    return *request_table(3, 5 + DRAFTS), torch.tensor([5, 0, 2]), DRAFTS, UNIFORM
