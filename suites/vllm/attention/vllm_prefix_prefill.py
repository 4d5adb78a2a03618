"""ALiBi attention of new tokens to each other and to a prefix in a head-major paged cache."""

import torch
from _attention import attend, page_table
from _batches import ints, offsets, spans
from vllm.v1.attention.ops.prefix_prefill import context_attention_fwd

from lark_verify import floats


def kernel(q, k, v, keys, values, table, starts, lengths, scale, slopes):
    out, one = torch.empty_like(q), q.new_ones(())
    longest = max(lengths.tolist()), max(starts.diff().tolist())
    context_attention_fwd(
        q,
        k,
        v,
        out,
        "auto",
        keys,
        values,
        table,
        starts,
        lengths,
        *longest,
        one,
        one,
        slopes,
        None,
        scale,
    )
    return out


def reference(q, k, v, keys, values, table, starts, lengths, scale, slopes):
    keys, values = keys.permute(0, 3, 1, 2, 4).flatten(3), values.permute(0, 3, 1, 2)
    outputs = []
    for new, pages, length in zip(spans(starts), table, lengths.tolist(), strict=True):
        cached = length - (new.stop - new.start)
        all_k, all_v = (
            torch.cat([cache[pages].flatten(0, 1)[:cached], x[new]])
            for cache, x in ((keys, k), (values, v))
        )
        outputs.append(attend(q[new], all_k, all_v, scale, slopes=slopes)[0])
    return torch.cat(outputs)


def inputs(H=2, KH=1, D=16, PREFIX=5, PAGE_SIZE=16):
    table, pages = page_table([128], PAGE_SIZE)  # vLLM pads a table's rows to 128 tokens.
    caches = torch.randn(pages, KH, D // 8, PAGE_SIZE, 8), torch.randn(pages, KH, D, PAGE_SIZE)
    new = torch.randn(3, H, D), torch.randn(3, KH, D), torch.randn(3, KH, D)
    return *new, *caches, table, offsets([3]), ints([PREFIX + 3]), 0.25, floats(H, low=0.001)
