"""SGLang's store into a paged KV cache. A token takes two programs, each of up to four heads."""

import torch
from sglang.kernels.ops.kvcache.cache_ops import launch_reshape_and_cache_flash


def kernel(key, value, key_cache, value_cache, slots):
    launch_reshape_and_cache_flash(key, value, key_cache, value_cache, slots)


def reference(key, value, key_cache, value_cache, slots):
    real = slots >= 0
    key_cache.flatten(0, 1)[slots[real]] = key[real]
    value_cache.flatten(0, 1)[slots[real]] = value[real]


def inputs(T=4, H=5, D=24, PAGES=2, PAGE_SIZE=4, dtype=torch.bfloat16):
    slots = torch.randperm(PAGES * PAGE_SIZE)[:T]
    slots[T // 2] = -1
    key, value = (torch.randn(T, H, D, dtype=dtype) for _ in range(2))
    key_cache, value_cache = (torch.randn(PAGES, PAGE_SIZE, H, D, dtype=dtype) for _ in range(2))
    return key, value, key_cache, value_cache, slots
