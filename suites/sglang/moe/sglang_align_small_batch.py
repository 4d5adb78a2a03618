"""The sort of a small batch's choices into padded blocks, each of one expert.

With COUNT_REMOTE, the number of blocks for other ranks' experts follows the padded length.
"""

import torch
from _batches import ints
from _routes import aligned_blocks, choices
from sglang.kernels.ops.moe.moe_align_small_numel import moe_align_small_numel


def kernel(ids, experts, size, order, owners, count_remote):
    total = ids.new_empty(2 if count_remote else 1)
    moe_align_small_numel(
        ids, experts + 1, size, order, owners, total, write_inactive_prefix_count=count_remote
    )
    return total


def reference(ids, experts, size, order, owners, count_remote):
    used_order, used_owners = aligned_blocks(ids, size)
    order[: len(used_order)], owners[: len(used_owners)] = used_order, used_owners
    remote = [used_owners.tolist().count(-1)] if count_remote else []
    return ints([len(used_order), *remote])


def inputs(T=7, TOP=3, E=5, BLOCK=4, COUNT_REMOTE=False):
    order, owners = (torch.full((T * TOP * n,), -7, dtype=torch.int32) for n in (BLOCK, 1))
    return choices(T, TOP, E), E, BLOCK, order, owners, COUNT_REMOTE
