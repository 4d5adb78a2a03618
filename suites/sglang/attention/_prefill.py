"""A batch in which each request has cached tokens in a pool, and new ones."""

import torch
from _attention import attend
from _batches import offsets, spans


def prefill_inputs(cached, new, QH, KH, D, DV):
    """Q, the pools of K and V, the starts of the queries and of the slots, and the slots."""
    lengths = [a + b for a, b in zip(cached, new, strict=True)]
    keys, values = (torch.randn(sum(lengths) + 2, KH, d, dtype=torch.bfloat16) for d in (D, DV))
    q, slots = torch.randn(sum(new), QH, D, dtype=torch.bfloat16), torch.randperm(len(keys))
    return q, keys, values, offsets(new), offsets(lengths), slots[:-2]


def pooled_attention(q, keys, values, q_starts, kv_starts, slots, scale, temperature=0, **options):
    """`attend` for each request, over its slots.

    Grok multiplies the scores of a query at position p > temperature by log p / log temperature.
    """
    if temperature:
        lengths = zip(q_starts.diff().tolist(), kv_starts.diff().tolist(), strict=True)
        positions = torch.cat([torch.arange(total - new, total) for new, total in lengths])
        factors = positions.log2() / torch.tensor(temperature).log2()
        q = (q * torch.where(positions > temperature, factors, 1)[:, None, None]).to(q.dtype)
    requests = zip(spans(q_starts), spans(kv_starts), strict=True)
    return torch.cat(
        [
            attend(q[new], keys[slots[own]], values[slots[own]], scale, **options)[0]
            for new, own in requests
        ]
    )
