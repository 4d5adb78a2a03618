"""vLLM's store into a paged KV cache. A slot of -1 is padding, and all other slots must stay."""

import torch
from vllm.v1.attention.ops.triton_reshape_and_cache_flash import triton_reshape_and_cache_flash


def kernel(key, value, key_cache, value_cache, slots):
    one = torch.ones((), device=key.device)
    triton_reshape_and_cache_flash(key, value, key_cache, value_cache, slots, "auto", one, one)


def reference(key, value, key_cache, value_cache, slots):
    real = slots >= 0
    page_size = key_cache.shape[1]
    page, position = slots[real] // page_size, slots[real] % page_size
    key_cache[page, position] = key[real]
    value_cache[page, position] = value[real]


def inputs(T=5, H=3, D=40, PAGES=3, PAGE_SIZE=4, dtype=torch.bfloat16):
    slots = torch.randperm(PAGES * PAGE_SIZE)[:T]
    slots[T // 2] = -1
    key, value = (torch.randn(T, H, D, dtype=dtype) for _ in range(2))
    key_cache, value_cache = torch.randn(PAGES, 2, PAGE_SIZE, H, D, dtype=dtype).unbind(1)
    return key, value, key_cache, value_cache, slots
