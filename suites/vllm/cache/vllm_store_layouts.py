"""The store into a paged KV cache, in the head-major layout of ROCm's attention, or as fp8."""

import torch
from vllm.v1.attention.ops.triton_reshape_and_cache_flash import triton_reshape_and_cache_flash

from lark_verify import floats


def kernel(key, value, key_cache, value_cache, slots, k_scale, v_scale):
    kind = "auto" if key_cache.dtype == key.dtype else "fp8"
    triton_reshape_and_cache_flash(
        key, value, key_cache, value_cache, slots, kind, k_scale, v_scale
    )


def reference(key, value, key_cache, value_cache, slots, k_scale, v_scale):
    if key_cache.dtype != key.dtype:
        key, value = (key / k_scale).to(key_cache.dtype), (value / v_scale).to(key_cache.dtype)
    for token, slot in enumerate(slots.tolist()):
        if slot >= 0:
            page, position = divmod(slot, value_cache.shape[-1])
            key_cache[page, :, :, position] = key[token].unflatten(1, (-1, key_cache.shape[-1]))
            value_cache[page, :, :, position] = value[token]


def inputs(H=3, D=16, X=8, dtype=torch.float32):
    key, value = torch.randn(4, 2, H, D).unbind(1)
    caches = torch.randn(3, H, D // X, 4, X).to(dtype), torch.randn(3, H, D, 4).to(dtype)
    return (
        key,
        value,
        *caches,
        torch.tensor([11, -1, 0, 6]),
        floats((), low=0.01),
        floats((), low=0.01),
    )
