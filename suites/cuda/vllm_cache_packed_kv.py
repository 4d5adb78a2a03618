"""vLLM's store into a cache of [pages, heads, positions, K and V]. A slot of -1 is padding."""

import torch
from vllm import _custom_ops as ops


def kernel(key, value, cache, slots):
    one = torch.ones((), device=key.device)
    key_cache, value_cache = cache.transpose(1, 2).split((key.shape[-1], value.shape[-1]), -1)
    ops.reshape_and_cache_flash(key, value, key_cache, value_cache, slots, "auto", one, one)


def reference(key, value, cache, slots):
    real, page_size = slots >= 0, cache.shape[2]
    page, position = slots[real] // page_size, slots[real] % page_size
    cache[page, :, position] = torch.cat((key, value), -1)[real]


def inputs(T=4, H=3, D=48, DV=32, PAGES=2, PAGE_SIZE=4, dtype=torch.bfloat16):
    slots = torch.randperm(PAGES * PAGE_SIZE)[:T]
    slots[T // 2] = -1
    key, value = (torch.randn(T, H, n, dtype=dtype) for n in (D, DV))
    return key, value, torch.randn(PAGES, H, PAGE_SIZE, D + DV, dtype=dtype), slots
