"""ROCm's fallback for decodes. It adds 1e-10 to the softmax's sum, so this is safety alone."""

import torch
from _batches import ints, offsets
from vllm.v1.attention.ops.chunked_prefill_paged_decode import chunked_prefill_paged_decode


def kernel(q, keys, values, table, starts, lengths):
    out, one = torch.empty_like(q), q.new_ones(())
    chunked_prefill_paged_decode(
        q, None, None, out, "auto", keys, values, table, starts, lengths, 20, 1, one, one
    )
    return out


def inputs(H=3, KH=1, D=16, PAGES=8, PAGE_SIZE=16, dtype=torch.bfloat16):
    keys, values = torch.randn(PAGES, 2, KH, D, PAGE_SIZE, dtype=dtype).unbind(1)
    keys = keys.view(PAGES, KH, D // 8, PAGE_SIZE, 8)
    table = (PAGES - 1 - torch.arange(8, dtype=torch.int32)).view(2, 4)
    return torch.randn(2, H, D, dtype=dtype), keys, values, table, offsets([1, 1]), ints([20, 3])
