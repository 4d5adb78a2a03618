"""The load of MLA's latent and rotary parts. A model with no rotary part has its own kernel."""

import torch
from sglang.kernels.ops.kvcache.mla_buffer import get_mla_kv_buffer_triton


def kernel(cache, slots, widths):
    latent, rotary = (
        cache.new_empty(len(slots), 1, width, dtype=torch.bfloat16) for width in widths
    )
    get_mla_kv_buffer_triton(cache, slots, latent, rotary)
    return latent, rotary


def reference(cache, slots, widths):
    return cache[slots].bfloat16().split(widths, -1)


def inputs(T=3, LATENT=512, ROTARY=64, GAP=0, dtype=torch.bfloat16):
    cache = torch.randn(T, 1, LATENT + ROTARY + GAP).to(dtype)[..., : LATENT + ROTARY]
    return cache, torch.arange(T).flip(0), [LATENT, ROTARY]
