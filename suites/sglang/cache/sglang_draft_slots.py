"""The slots that a draft model's steps will fill, and the position of each branch."""

import torch
from _requests import request_table, slots_of
from sglang.kernels.ops.speculative.cache_locs import assign_draft_cache_locs_contiguous_func


def kernel(table, rows, lengths, branches, steps):
    slots, positions = (rows.new_empty(len(rows) * branches * n) for n in (steps, 1))
    assign_draft_cache_locs_contiguous_func(rows, table, lengths, slots, branches, steps, positions)
    return slots, positions


def reference(table, rows, lengths, branches, steps):
    slots = slots_of(table, rows, lengths, torch.full_like(lengths, branches * steps))
    return torch.cat(slots).long(), lengths.repeat_interleave(branches)


def inputs(BRANCHES=3, STEPS=2):
    return *request_table(3, 5 + BRANCHES * STEPS), torch.tensor([5, 0, 2]), BRANCHES, STEPS
