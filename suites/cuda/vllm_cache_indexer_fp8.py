"""vLLM's store of DeepSeek V3.2's indexer keys. A page holds its fp8 keys and then their scales."""

import torch
from _meanings import FP8, fp8_tiles
from vllm import _custom_ops as ops


def kernel(key, slots):
    cache = torch.empty(2, 2, 132, dtype=torch.uint8, device="cuda")
    ops.indexer_k_quant_and_cache(key, cache, slots, 128, "ue8m0")
    values, scales = cache[1].flatten().split((256, 8))
    return values.view(FP8).view(2, 128), scales.view(torch.float32).view(2, 1)


def reference(key, slots):
    return fp8_tiles(key[[2, 0]], 1e-4 / 448)


def inputs(dtype=torch.bfloat16):
    return torch.randn(3, 128, dtype=dtype), torch.tensor([3, -1, 2])
