"""The store of MLA's latent and rotary parts as fp8. Slot 0 is for padding."""

import torch
from _quantisation import FP8
from sglang.kernels.ops.kvcache.mla_buffer import set_mla_kv_buffer_triton_fp8_quant


def kernel(cache, slots, latent, rotary):
    set_mla_kv_buffer_triton_fp8_quant(cache, slots, latent, rotary, cache.dtype)


def reference(cache, slots, latent, rotary):
    real = slots != 0
    cache[slots[real]] = torch.cat([latent, rotary], -1)[real].to(cache.dtype)


def inputs(LATENT=128, ROTARY=16):
    latent, rotary = (torch.randn(3, 1, n, dtype=torch.bfloat16) for n in (LATENT, ROTARY))
    return torch.randn(4, 1, LATENT + ROTARY).to(FP8), torch.tensor([3, 0, 1]), latent, rotary
