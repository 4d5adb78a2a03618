"""The fill of the rows that pad a batch, or each data-parallel rank's part of one."""

import torch
from _batches import ints
from sglang.kernels.ops.moe.fill_padded_rows import _fill_dp_pad_rows, _fill_padded_rows


def kernel(weights, counts):
    (_fill_padded_rows if len(counts) == 1 else _fill_dp_pad_rows)(weights, counts, 0.0)


def reference(weights, counts):
    for part, count in zip(weights.chunk(len(counts)), counts.tolist(), strict=True):
        part[count:] = 0


def inputs(T=3, TOP=6, RANKS=1, GAP=0):
    weights = torch.randn(RANKS * T, TOP + GAP)
    return weights[:, :TOP] if GAP else weights, ints([1, T, 0][:RANKS])
