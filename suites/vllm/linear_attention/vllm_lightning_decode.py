"""MiniMax's linear attention for one token: the cache decays, gains k times v, and answers q."""

import torch
from vllm.model_executor.layers.lightning_attn import linear_decode_forward_triton


def kernel(q, k, v, cache, slopes, slots):
    return linear_decode_forward_triton(q, k, v, cache, slopes, slots, BLOCK_SIZE=4)


def reference(q, k, v, cache, slopes, slots):
    state = (-slopes).exp()[:, None, None] * cache[slots] + k.mT @ v
    cache[slots] = state
    return (q @ state).flatten(1)


def inputs(T=2, H=2, D=8, SLOTS=3):
    q, k, v = (torch.randn(T, H, 1, D) for _ in range(3))
    return (
        q,
        k,
        v,
        torch.randn(SLOTS, H, D, D),
        torch.randn(H),
        SLOTS - 1 - torch.arange(T, dtype=torch.int32),
    )
