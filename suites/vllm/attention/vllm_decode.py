"""Paged decode attention, split along the keys. With grouped heads it has another first kernel."""

import torch
from _attention import page_table, paged_attention
from _batches import ints
from vllm.v1.attention.ops.triton_decode_attention import decode_attention_fwd


def kernel(q, keys, values, table, lengths, splits, scale, cap, window, mla):
    T, H, D = *q.shape[:2], values.shape[-1]
    out, lse, partial = q.new_empty(T, H, D), q.new_empty(T, H), q.new_empty(T, H, splits, D + 1)
    decode_attention_fwd(
        q,
        keys,
        values,
        out,
        lse,
        table,
        lengths,
        partial,
        splits,
        scale,
        keys.shape[1],
        cap,
        is_mla=mla,
        sliding_window=window,
    )
    return out, lse


def reference(q, keys, values, table, lengths, splits, scale, cap, window, mla):
    starts = torch.arange(len(q) + 1)
    return paged_attention(q, keys, values, table, starts, lengths, scale, cap=cap, window=window)


def inputs(H=2, KH=2, D=16, LENGTH=7, SPLITS=2, CAP=0.0, WINDOW=0, MLA=False):
    lengths = [LENGTH, 1]
    table, pages = page_table(lengths, 4)
    keys = torch.randn(pages, 4, KH, 2 * D if MLA else D)
    values = keys[..., :D] if MLA else torch.randn_like(keys)
    q = torch.randn(2, H, keys.shape[-1])
    return q, keys, values, table, ints(lengths), SPLITS, 0.25, CAP, WINDOW, MLA
