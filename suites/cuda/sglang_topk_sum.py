"""SGLang's scaled sum over a token's experts. If it is given their ids, -1 is left out."""

import torch
from sglang.kernels.ops.moe.moe_topk_sum import moe_topk_sum, moe_topk_sum_masked


def kernel(x, experts, scale):
    out = x.new_empty(x.shape[0], x.shape[2])
    if experts is None:
        return moe_topk_sum(x, out, scale)
    return moe_topk_sum_masked(x, experts, out, scale)


def reference(x, experts, scale):
    return scale * (x if experts is None else torch.where(experts[..., None] >= 0, x, 0)).sum(1)


def inputs(T=3, K=3, N=24, MASKED=False):
    experts = torch.arange(T * K, dtype=torch.int32).view(T, K) % 4 - 1 if MASKED else None
    return torch.randn(T, K, N, dtype=torch.bfloat16), experts, 2.5
