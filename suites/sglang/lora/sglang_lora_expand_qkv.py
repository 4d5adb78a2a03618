"""LoRA's products with the B of Q, K and V, added to their joint projection."""

import torch
from _adapters import adapter_batch, expand
from _batches import offsets
from sglang.kernels.ops.lora.dense.qkv_lora_b import qkv_lora_b_fwd


def kernel(x, weights, batch, out, starts):
    qkv_lora_b_fwd(x, weights, batch, starts, max(starts.diff().tolist()), out)


reference = expand


def inputs(LONG=2, Q=66, KV=6, RANK=4, SHUFFLED=False):
    x, out = torch.randn(LONG + 3, 3 * RANK), torch.randn(LONG + 3, Q + 2 * KV)
    batch = adapter_batch(LONG, RANK, SHUFFLED)
    return x, torch.randn(3, Q + 2 * KV, RANK), batch, out, offsets([Q, KV, KV])
