"""SGLang's weighted sum of the rows that the experts made for a token. A row of -1 is none."""

import torch
from sglang.kernels.ops.moe.shuffle_weighted_sum import shuffle_weighted_sum


def kernel(x, rows, weights):
    out = x.new_empty(len(rows), x.shape[1])
    shuffle_weighted_sum(x, out, rows, weights)
    return out


def reference(x, rows, weights):
    terms = torch.where(rows[..., None] >= 0, x[rows] * weights[..., None], 0)
    return terms.sum(1).to(x.dtype)


def inputs(T=2, K=3, N=300, dtype=torch.bfloat16):
    rows = torch.randperm(T * K).view(T, K).int() - 1
    return torch.randn(T * K, N, dtype=dtype), rows, torch.randn(T, K)
