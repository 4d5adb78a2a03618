"""The store of the scales of a quantised MLA cache. Slot 0 is for padding."""

import torch
from sglang.kernels.ops.kvcache.mla_buffer import set_mla_kv_scale_buffer_triton


def kernel(cache, slots, latent, rotary):
    set_mla_kv_scale_buffer_triton(cache, slots, latent, rotary)


def reference(cache, slots, latent, rotary):
    real = slots != 0
    cache[slots[real]] = torch.cat([latent, rotary], -1)[real]


def inputs(LATENT=32, ROTARY=4):
    latent, rotary = torch.randn(3, LATENT), torch.randn(3, ROTARY)
    return torch.randn(4, LATENT + ROTARY), torch.tensor([3, 0, 1]), latent, rotary
