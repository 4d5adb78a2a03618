"""LoRA's products with the B of the gate and up projections, added to their joint output."""

import torch
from _adapters import adapter_batch, expand
from _batches import offsets
from sglang.kernels.ops.lora.dense.gate_up_lora_b import gate_up_lora_b_fwd


def kernel(x, weights, batch, out):
    gate_up_lora_b_fwd(x, weights, batch, out.shape[1] // 2, out)


def reference(x, weights, batch, out):
    expand(x, weights, batch, out, offsets([out.shape[1] // 2] * 2))


def inputs(LONG=2, N=66, RANK=4, SHUFFLED=False):
    x, out = torch.randn(LONG + 3, 2 * RANK), torch.randn(LONG + 3, 2 * N)
    return x, torch.randn(3, 2 * N, RANK), adapter_batch(LONG, RANK, SHUFFLED), out
