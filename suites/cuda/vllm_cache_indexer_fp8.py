"""vLLM's store of DeepSeek V3.2's indexer keys. A page holds its fp8 keys and then their scales.

The slots fill page 1, and page 0 must stay. In the format ue8m0, a scale is a power of two.
"""

import torch
from _meanings import FP8, fp8_tiles, marked_pages
from vllm import _custom_ops as ops


def kernel(key, slots, scale_format):
    cache = marked_pages(2, 2, 132).cuda()
    ops.indexer_k_quant_and_cache(key, cache, slots, 128, scale_format)
    values, scales = cache[1].flatten().split((256, 8))
    return cache[0], values.view(FP8).view(2, 128), scales.view(torch.float32).view(2, 1)


def reference(key, slots, scale_format):
    return marked_pages(2, 132), *fp8_tiles(key[[2, 0]], 1e-4 / 448, scale_format == "ue8m0")


def inputs(FORMAT="ue8m0", dtype=torch.bfloat16):
    return torch.randn(3, 128, dtype=dtype), torch.tensor([3, -1, 2]), FORMAT
