"""ROCm's paged attention. It adds 1e-10 to the softmax's sum, so this is safety alone."""

import torch
from _batches import ints, offsets
from vllm.v1.attention.ops.chunked_prefill_paged_decode import chunked_prefill_paged_decode


def kernel(q, k, v, keys, values, table, starts, lengths):
    out, one = torch.empty_like(q), q.new_ones(())
    longest = max(lengths.tolist()), max(starts.diff().tolist())
    chunked_prefill_paged_decode(
        q, k, v, out, "auto", keys, values, table, starts, lengths, *longest, one, one
    )
    return out


def inputs(H=3, KH=1, D=16, QUERIES=1, PAGES=16, PAGE_SIZE=16, dtype=torch.bfloat16):
    q, k, v = torch.randn(1 + QUERIES, H + 2 * KH, D, dtype=dtype).split([H, KH, KH], 1)
    keys, values = torch.randn(PAGES, 2, KH, D, PAGE_SIZE, dtype=dtype).unbind(1)
    keys = keys.view(PAGES, KH, D // 8, PAGE_SIZE, 8)
    table = (PAGES - 1 - torch.arange(16, dtype=torch.int32)).view(2, 8)
    return q, k, v, keys, values, table, offsets([1, QUERIES]), ints([20, 2 + QUERIES])
