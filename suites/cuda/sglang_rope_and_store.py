"""SGLang's RoPE in place, with the store of the keys and values into its pool."""

import torch
from _meanings import rope
from sglang.kernels.ops.attention.rope import apply_rope_inplace_with_kvcache


def kernel(q, k, v, k_cache, v_cache, cos_sin, positions, slots, neox):
    apply_rope_inplace_with_kvcache(
        q, k, v, k_cache, v_cache, cos_sin, positions, slots, is_neox=neox
    )


def reference(q, k, v, k_cache, v_cache, cos_sin, positions, slots, neox):
    for x in (q, k):
        x.copy_(rope(x, cos_sin[positions], neox))
    k_cache[slots], v_cache[slots] = k.flatten(1), v.flatten(1)


def inputs(T=2, Q=3, KV=1, D=64, SLOTS=4, NEOX=True, dtype=torch.bfloat16):
    qkv = torch.randn(T, Q + 2 * KV, D, dtype=dtype).split((Q, KV, KV), 1)
    caches = (torch.randn(SLOTS, KV * D, dtype=dtype) for _ in range(2))
    return *qkv, *caches, torch.randn(8, D), torch.randperm(8)[:T], torch.randperm(SLOTS)[:T], NEOX
