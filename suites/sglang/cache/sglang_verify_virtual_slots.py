"""The drafts' virtual slots, their slots in the full and the window pool, and their positions.

A virtual page that a pool does not hold is -1, and its drafts go to the padding slot, 0.
"""

import torch
from _requests import request_table, slots_of
from sglang.kernels.ops.speculative.cache_locs import assign_extend_cache_locs_uniform_func


def kernel(table, rows, lengths, drafts, full_pages, window_pages, size):
    full, window, positions = lengths.new_empty(3, len(rows) * drafts)
    pools = {"full_v2p": full_pages, "full_out": full, "swa_v2p": window_pages, "swa_out": window}
    batch = rows, table, lengths, len(rows), drafts, table.device
    virtual = assign_extend_cache_locs_uniform_func(
        *batch, **pools, page_size=size, positions_out=positions
    )
    return virtual, full, window, positions


def reference(table, rows, lengths, drafts, full_pages, window_pages, size):
    virtual = torch.cat(slots_of(table, rows, lengths, torch.full_like(lengths, drafts))).long()

    def physical(pages):
        slots = pages[:, None] * size + torch.arange(size)
        return torch.where(pages[:, None] >= 0, slots, 0).flatten()[virtual]

    positions = (lengths[:, None] + torch.arange(drafts)).flatten()
    return virtual, physical(full_pages), physical(window_pages), positions


def inputs(DRAFTS=3, PAGE=4):
    table, rows = request_table(3, 5 + DRAFTS)
    full = 1 + torch.randperm(-(-table.numel() // PAGE))
    window = torch.where(full % 2 == 0, full // 2, -1)
    return table, rows, torch.tensor([5, 0, 2]), DRAFTS, full, window, PAGE
