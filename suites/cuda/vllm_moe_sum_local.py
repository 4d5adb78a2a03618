"""vLLM's sum over a token's experts, without padding (-1) and those of other ranks."""

import torch


def kernel(x, experts, local):
    out = x.new_empty(x.shape[0], x.shape[2])
    torch.ops._moe_C.moe_sum(x, out, experts, local)
    return out


def reference(x, experts, local):
    counts = (experts >= 0) & (local[experts] >= 0)
    return torch.where(counts[..., None], x, 0).sum(1)


def inputs(T=3, K=3, N=24, dtype=torch.bfloat16):
    experts = (torch.arange(T * K, dtype=torch.int32).view(T, K) * 2) % 5 - 1
    local = torch.tensor([0, -1, 1, 2], dtype=torch.int32)
    return torch.randn(T, K, N, dtype=dtype), experts, local
