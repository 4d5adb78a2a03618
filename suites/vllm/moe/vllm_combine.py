"""The weighted sum of each token's expert outputs, without the experts of other ranks."""

import torch
from _routing import local_experts, routes
from vllm.model_executor.layers.fused_moe.moe_fused_mul_sum import moe_fused_mul_sum


def kernel(y, shares, ids, local):
    return moe_fused_mul_sum(y, shares, None, ids, local)


def reference(y, shares, ids, local):
    if local is not None:
        shares = shares.masked_fill(local[ids] < 0, 0)
    return (y * shares[..., None]).sum(1)


def inputs(T=3, TOP_K=3, N=260, PARALLEL=False):
    routing = (routes(T, TOP_K, 16), local_experts(16)) if PARALLEL else (None, None)
    return torch.randn(T, TOP_K, N), torch.randn(T, TOP_K), *routing
