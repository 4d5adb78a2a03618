"""vLLM's fp8 caches for DeepSeek V3.2. Safety only: a row mixes bytes of three float types."""

import torch
from vllm import _custom_ops as ops


def kernel(x, slots, op):
    cache = torch.zeros(2, 2, 656 if op == "mla" else 132, dtype=torch.uint8, device="cuda")
    if op == "mla":
        one = torch.ones((), device="cuda")
        ops.concat_and_cache_mla(x[:, :512], x[:, 512:], cache, slots, "fp8_ds_mla", one)
    else:
        ops.indexer_k_quant_and_cache(x, cache, slots, 128, "ue8m0")
    return cache


def inputs(OP="mla", dtype=torch.bfloat16):
    return torch.randn(3, 576 if OP == "mla" else 128, dtype=dtype), torch.tensor([3, -1, 0]), OP
