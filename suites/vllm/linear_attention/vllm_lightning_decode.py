"""MiniMax's linear attention for one token: the cache decays, gains k times v, and answers q."""

import torch
from vllm.model_executor.layers.lightning_attn import linear_decode_forward_triton


def kernel(q, k, v, cache, slopes, slots):
    real = (slots >= 0).nonzero()[:, 0]  # Slot -1 is padding, whose output is not used.
    return linear_decode_forward_triton(q, k, v, cache, slopes, slots, BLOCK_SIZE=4)[real]


def reference(q, k, v, cache, slopes, slots):
    q, k, v, slots = (x[slots >= 0] for x in (q, k, v, slots))
    state = (-slopes).exp()[:, None, None] * cache[slots] + k.mT @ v
    cache[slots] = state
    return (q @ state).flatten(1)


def inputs(T=2, H=2, D=8, SLOTS=3, PADDED=False):
    q, k, v = (torch.randn(T, H, 1, D) for _ in range(3))
    slots = SLOTS - 1 - torch.arange(T, dtype=torch.int32)
    if PADDED:
        slots[0] = -1
    return q, k, v, torch.randn(SLOTS, H, D, D), torch.randn(H), slots
