"""The load of MLA's latent and rotary parts. A model with no rotary part has its own kernel."""

import torch
from sglang.kernels.ops.kvcache.mla_buffer import get_mla_kv_buffer_triton


def kernel(cache, slots, widths):
    latent, rotary = (cache.new_empty(len(slots), 1, width) for width in widths)
    get_mla_kv_buffer_triton(cache, slots, latent, rotary)
    return latent, rotary


def reference(cache, slots, widths):
    return cache[slots].split(widths, -1)


def inputs(T=3, LATENT=512, ROTARY=64):
    cache = torch.randn(T, 1, LATENT + ROTARY, dtype=torch.bfloat16)
    return cache, torch.arange(T).flip(0), [LATENT, ROTARY]
