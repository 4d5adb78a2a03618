"""The chunked backend's product with A. Columns past an adapter's rank are left undefined."""

import torch
from _adapters import adapter_batch, segments, shrink
from sglang.kernels.ops.lora.dense.chunked_sgmv_shrink import chunked_sgmv_lora_shrink_forward


def kernel(x, weights, batch, slices, splits):
    defined = segments(batch)
    out = chunked_sgmv_lora_shrink_forward(x, weights, batch, slices, splits)
    return [out[:, : slices * rank][rows] for rows, _, rank in defined]


def reference(x, weights, batch, slices, splits):
    return shrink(x, weights, batch, slices)


def inputs(K=12, RANK=6, SLICES=3, SPLITS=1):
    x, weights = torch.randn(5, K), torch.randn(3, SLICES * RANK, K)
    return x, weights, adapter_batch(2, RANK, shuffled=True), SLICES, SPLITS
