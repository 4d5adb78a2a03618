"""The chunked backend's products with B. With FLAT, the host gives each slice its own programs."""

import torch
from _adapters import adapter_batch, expand
from _batches import offsets
from sglang.kernels.ops.lora.dense.chunked_sgmv_expand import chunked_sgmv_lora_expand_forward


def kernel(x, weights, batch, out, starts, flat):
    widest, on_host = max(starts.diff().tolist()), starts.cpu() if flat else None
    chunked_sgmv_lora_expand_forward(x, weights, batch, starts, widest, out, on_host)


def reference(x, weights, batch, out, starts, flat):
    expand(x, weights, batch, out, starts)


def inputs(Q=66, KV=6, RANK=4, FLAT=False):
    x, out = torch.randn(5, 3 * RANK), torch.randn(5, Q + 2 * KV)
    batch = adapter_batch(2, RANK, shuffled=True)
    return x, torch.randn(3, Q + 2 * KV, RANK), batch, out, offsets([Q, KV, KV]), FLAT
