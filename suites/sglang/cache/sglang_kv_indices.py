"""The slots of a batch, packed for attention. Launched as the attention backends do."""

import torch
from _batches import ints, offsets
from _requests import request_table, slots_of
from sglang.kernels.ops.attention.kv_indices import create_flashinfer_kv_indices_triton


def kernel(table, rows, starts, lengths, blocks):
    ends = offsets(lengths.tolist())
    slots = table.new_empty(int(ends[-1]))
    create_flashinfer_kv_indices_triton[len(rows), blocks](
        table, rows, lengths, ends, starts, slots, table.stride(0), TOKEN_BLOCK_PARALLEL=blocks > 1
    )
    return slots


def reference(table, rows, starts, lengths, blocks):
    return torch.cat(slots_of(table, rows, starts, lengths))


def inputs(LONG=515, BLOCKS=1):
    return *request_table(3, LONG + 2), ints([2, 0, 5]), ints([LONG, 0, 3]), BLOCKS
