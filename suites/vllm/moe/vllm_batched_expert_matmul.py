"""Each expert's product with its own buffer of tokens. Rows past its count must stay."""

import torch
import triton.language as tl
from _batches import ints
from vllm.model_executor.layers.fused_moe.experts.fused_batched_moe import (
    invoke_moe_batched_triton_kernel,
)

CONFIG = {"BLOCK_SIZE_M": 16, "BLOCK_SIZE_N": 16, "BLOCK_SIZE_K": 16}


def kernel(x, weight, out, counts):
    invoke_moe_batched_triton_kernel(
        x, weight, out, counts, tl.float32, None, None, None, False, False, False, CONFIG, False
    )


def reference(x, weight, out, counts):
    for expert, count in enumerate(counts.tolist()):
        out[expert, :count] = x[expert, :count] @ weight[expert].T


def inputs(T=17, N=5, K=20):
    return torch.randn(3, T, K), torch.randn(3, N, K), torch.randn(3, T, N), ints([2, 0, T])
