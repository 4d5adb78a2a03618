"""LoRA's product with B, added to the base layer's output."""

import torch
from _adapters import adapter_batch, expand
from _batches import offsets
from sglang.kernels.ops.lora.dense.sgemm_lora_b import sgemm_lora_b_fwd


def kernel(x, weights, batch, out):
    sgemm_lora_b_fwd(x, weights, batch, out)


def reference(x, weights, batch, out):
    expand(x, weights, batch, out, offsets([out.shape[1]]))


def inputs(LONG=17, N=10, RANK=18, SHUFFLED=False):
    x, out = torch.randn(LONG + 3, RANK), torch.randn(LONG + 3, N)
    return x, torch.randn(3, N, RANK), adapter_batch(LONG, RANK, SHUFFLED), out
