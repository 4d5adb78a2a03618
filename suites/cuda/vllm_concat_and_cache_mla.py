"""vLLM's store of a token's latent and rotary keys into an MLA cache. A slot of -1 is padding."""

import torch
from vllm import _custom_ops as ops


def kernel(latent, rotary, cache, slots):
    ops.concat_and_cache_mla(latent, rotary, cache, slots, "auto", torch.ones((), device="cuda"))


def reference(latent, rotary, cache, slots):
    real = slots >= 0
    cache.flatten(0, 1)[slots[real]] = torch.cat((latent, rotary), -1)[real]


def inputs(T=3, LATENT=512, ROTARY=64, PAGES=2, PAGE_SIZE=4, PADDING=0, dtype=torch.bfloat16):
    latent, rotary = (torch.randn(T, n, dtype=dtype) for n in (LATENT, ROTARY))
    cache = torch.randn(PAGES, PAGE_SIZE, LATENT + ROTARY, dtype=dtype)
    slots = torch.randperm(PAGES * PAGE_SIZE)[:T]
    slots[T - PADDING :] = -1
    return latent, rotary, cache, slots
