"""The scaled, weighted sum of each token's outputs from its local experts."""

import torch
from _batches import ints
from _routes import choices, combine
from sglang.kernels.ops.moe.moe_fused_mul_sum import moe_fused_mul_sum


def kernel(x, weights, ids, scale, places):
    return moe_fused_mul_sum(
        x, weights, topk_ids=ids, expert_map=places, routed_scaling_factor=scale
    )


def reference(x, weights, ids, scale, places):
    ids = ids if places is None else torch.where(ids < 0, -1, places[ids])
    return (combine(x, ids, weights) * scale).to(x.dtype)


def inputs(T=5, TOP=3, N=40, MAPPED=False):
    return (
        torch.randn(T, TOP, N, dtype=torch.bfloat16),
        torch.randn(T, TOP),
        choices(T, TOP, 4),
        2.5,
        ints([-1, 0, -1, 1]) if MAPPED else None,
    )
