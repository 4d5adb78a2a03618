"""vLLM's store into DeepSeek V3.2's cache: fp8 latents, their scales, and the rotary key."""

import torch
from _meanings import FP8, fp8_tiles
from vllm import _custom_ops as ops


def kernel(latent, rotary, slots):
    cache = torch.empty(2, 2, 656, dtype=torch.uint8, device="cuda")
    one = torch.ones((), device="cuda")
    ops.concat_and_cache_mla(latent, rotary, cache, slots, "fp8_ds_mla", one)
    values, scales, key = cache[1].split((512, 16, 128), -1)
    return values.view(FP8), scales.view(torch.float32), key.view(rotary.dtype)


def reference(latent, rotary, slots):
    return *fp8_tiles(latent[[2, 0]], 1e-4), rotary[[2, 0]]


def inputs(dtype=torch.bfloat16):
    return *torch.randn(3, 576, dtype=dtype).split((512, 64), -1), torch.tensor([3, -1, 2])
