"""Each request's pages, from its slots. Launched as the FlashMLA backend does."""

import torch
from _batches import ints
from _requests import request_table
from sglang.kernels.ops.attention import kv_indices


def kernel(table, rows, lengths, pages, size):
    grid = len(rows), kv_indices.get_num_kv_index_blocks_flashmla(pages.shape[1], size)
    kv_indices.create_flashmla_kv_indices_triton[grid](
        table, rows, lengths, None, pages, table.stride(0), pages.stride(0), size
    )


def reference(table, rows, lengths, pages, size):
    for own, row, length in zip(pages, rows.tolist(), lengths.tolist(), strict=True):
        first_slots = table[row, :length:size]
        own[: len(first_slots)] = first_slots // size


def inputs(LONG=130, PAGE=64):
    pages = torch.full((3, LONG // PAGE + 1), -1, dtype=torch.int32)
    return *request_table(3, LONG), ints([LONG, 0, PAGE]), pages, PAGE
