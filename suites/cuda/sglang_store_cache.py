"""SGLang's store into its KV pool, whose slot 0 is reserved for padding."""

import torch
from sglang.kernels.ops.kvcache.kvcache import store_cache


def kernel(k, v, k_cache, v_cache, slots):
    store_cache(k, v, k_cache, v_cache, slots)


def reference(k, v, k_cache, v_cache, slots):
    real = slots != 0
    k_cache[slots[real]], v_cache[slots[real]] = k[real], v[real]


def inputs(T=3, N=1024, SLOTS=8, PADDING=0, dtype=torch.bfloat16):
    rows = (torch.randn(count, N, dtype=dtype) for count in (T, T, SLOTS, SLOTS))
    slots = torch.randperm(SLOTS - 1)[:T] + 1
    slots[T - PADDING :] = 0
    return *rows, slots
