"""vLLM's store into DeepSeek V3.2's cache: fp8 latents, their scales, and the rotary key.

The slots fill page 1, and page 0 must stay. With no rotary key, its place is set to zeros.
"""

import torch
from _meanings import FP8, fp8_tiles, marked_pages
from vllm import _custom_ops as ops


def kernel(latent, rotary, slots):
    cache, one = marked_pages(2, 2, 656).cuda(), torch.ones((), device="cuda")
    ops.concat_and_cache_mla(latent, rotary, cache, slots, "fp8_ds_mla", one)
    values, scales, key = cache[1].split((512, 16, 128), -1)
    return cache[0], values.view(FP8), scales.view(torch.float32), key.view(rotary.dtype)


def reference(latent, rotary, slots):
    key = rotary[[2, 0]] if rotary.numel() else rotary.new_zeros(2, 64)
    return marked_pages(2, 656), *fp8_tiles(latent[[2, 0]], 1e-4), key


def inputs(ROTARY=64, dtype=torch.bfloat16):
    latent, rotary = torch.randn(3, 512 + ROTARY, dtype=dtype).split((512, ROTARY), -1)
    return latent, rotary, torch.tensor([3, -1, 2])
