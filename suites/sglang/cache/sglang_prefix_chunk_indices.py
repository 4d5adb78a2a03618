"""The slots of one chunk of each request's prefix, launched as MLA's chunked prefill does."""

import torch
from _batches import ints, offsets
from _requests import request_table, slots_of
from sglang.kernels.ops.attention.kv_indices import create_chunked_prefix_cache_kv_indices


def kernel(table, rows, starts, lengths):
    ends = offsets(lengths.tolist())
    slots = table.new_empty(int(ends[-1]))
    launch = create_chunked_prefix_cache_kv_indices[(len(rows),)]
    launch(table, rows, starts, lengths, ends, slots, table.shape[1])
    return slots


def reference(table, rows, starts, lengths):
    return torch.cat(slots_of(table, rows, starts, lengths))


def inputs(LONG=515):
    return *request_table(3, LONG + 4), ints([4, 4, 4]), ints([LONG, 0, 3])
