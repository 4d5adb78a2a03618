"""Latent attention for a few draft tokens of each request, split along the keys."""

import torch
from _attention import page_table, paged_attention
from _batches import ints
from vllm.v1.attention.ops.triton_decode_attention import decode_attention_fwd_verify


def kernel(q, keys, values, table, lengths, splits, scale):
    T, H, D = *q.shape[:2], values.shape[-1]
    out, lse, partial = q.new_empty(T, H, D), q.new_empty(T, H), q.new_empty(T, H, splits, D + 1)
    decode_attention_fwd_verify(
        q,
        keys,
        values,
        out,
        lse,
        table,
        lengths,
        None,
        T // len(lengths),
        partial,
        splits,
        scale,
        keys.shape[1],
    )
    return out, lse


def reference(q, keys, values, table, lengths, splits, scale):
    starts = torch.arange(0, len(q) + 1, len(q) // len(lengths))
    return paged_attention(q, keys, values, table, starts, lengths, scale)


def inputs(H=2, DRAFTS=2, D=16, LENGTH=7, SPLITS=2):
    lengths = [LENGTH, DRAFTS]
    table, pages = page_table(lengths, 4)
    keys = torch.randn(pages, 4, 1, 2 * D)
    return (
        torch.randn(2 * DRAFTS, H, 2 * D),
        keys,
        keys[..., :D],
        table,
        ints(lengths),
        SPLITS,
        0.25,
    )
