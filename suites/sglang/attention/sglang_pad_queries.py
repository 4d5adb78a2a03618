"""Packed draft queries, copied into a row for each request."""

import torch
from _batches import offsets, spans
from sglang.kernels.ops.attention.pad import pad_draft_extend_query


def kernel(q, padded, starts):
    pad_draft_extend_query(q, padded, starts.diff(), starts)


def reference(q, padded, starts):
    for row, span in zip(padded, spans(starts), strict=True):
        row[: len(q[span])] = q[span]


def inputs(H=3, D=72):
    return torch.randn(3, H, D), torch.randn(3, 2, H, D), offsets([2, 0, 1])
