"""LoRA's product with A. Columns past an adapter's rank are left undefined."""

import torch
from _adapters import adapter_batch, segments, shrink
from sglang.kernels.ops.lora.dense.sgemm_lora_a import sgemm_lora_a_fwd


def kernel(x, weights, batch, slices):
    defined = segments(batch)
    out = sgemm_lora_a_fwd(x, weights, batch, slices)
    return [out[:, : slices * rank][rows] for rows, _, rank in defined]


reference = shrink


def inputs(LONG=17, K=12, RANK=6, SLICES=3, SHUFFLED=False):
    x, weights = torch.randn(LONG + 3, K), torch.randn(3, SLICES * RANK, K)
    return x, weights, adapter_batch(LONG, RANK, SHUFFLED), SLICES
