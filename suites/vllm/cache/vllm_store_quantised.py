"""The store into an fp8 KV cache that has a scale for each token and head."""

import torch
from _quantisation import FP8, quantise
from vllm.v1.attention.ops.triton_reshape_and_cache_flash import (
    triton_reshape_and_cache_flash_per_token_head_quant as store,
)
from vllm.v1.kv_cache_interface import KVQuantMode


def kernel(rows, caches, scales, slots):
    store(*rows, *caches, *scales, slots, KVQuantMode.FP8_PER_TOKEN_HEAD)


def reference(rows, caches, scales, slots):
    for x, cache, scale_cache in zip(rows, caches, scales, strict=True):
        quantised, scale = quantise(x, least_scale=1e-6)
        for token, slot in enumerate(slots.tolist()):
            if slot >= 0:
                cache.flatten(0, 1)[slot] = quantised[token]
                scale_cache.flatten(0, 1)[slot] = scale[token, :, 0]


def inputs(H=2, DK=12, DV=12):
    rows = [torch.randn(3, H, D) for D in (DK, DV)]
    caches = [torch.randn(2, 4, H, D).to(FP8) for D in (DK, DV)]
    return rows, caches, [torch.randn(2, 4, H) for _ in rows], torch.tensor([7, -1, 2])
