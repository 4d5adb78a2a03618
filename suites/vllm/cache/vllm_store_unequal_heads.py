"""The store into a paged cache whose keys and values differ in width and lie side by side."""

import torch
from vllm.v1.attention.ops.triton_reshape_and_cache_flash import (
    triton_reshape_and_cache_flash_diffkv,
)


def kernel(key, value, cache, slots):
    one = torch.ones((), device=key.device)
    triton_reshape_and_cache_flash_diffkv(key, value, cache, slots, "auto", one, one)


def reference(key, value, cache, slots):
    # The first token is padding.
    cache.flatten(0, 1)[slots[1:]] = torch.cat([key, value], -1)[1:]


def inputs(T=4, H=2, DK=24, DV=16, PAGES=3, PAGE_SIZE=4):
    slots = torch.cat([torch.tensor([-1]), PAGES * PAGE_SIZE - 1 - 2 * torch.arange(T - 1)])
    cache = torch.randn(PAGES, PAGE_SIZE, H, DK + DV)
    return torch.randn(T, H, DK), torch.randn(T, H, DV), cache, slots
