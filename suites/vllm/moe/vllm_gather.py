"""The weighted sum of each token's rows in DeepGEMM's permuted output."""

import torch
from _routing import local_experts, routes
from vllm.model_executor.layers.fused_moe.deep_gemm_utils import ep_gather


def kernel(y, ids, shares, rows, local, out):
    ep_gather(y, ids, shares, rows, local, out)


def reference(y, ids, shares, rows, local, out):
    if local is not None:
        shares = shares.masked_fill(local[ids] < 0, 0)
    out.copy_((y[rows] * shares[..., None]).sum(1))


def inputs(T=3, TOP_K=2, N=24, PARALLEL=True):
    rows = (T * TOP_K - 1 - torch.arange(T * TOP_K, dtype=torch.int32)).view(T, TOP_K)
    local = local_experts(16) if PARALLEL else None
    return (
        torch.randn(T * TOP_K, N),
        routes(T, TOP_K, 16),
        torch.randn(T, TOP_K),
        rows,
        local,
        torch.empty(T, N),
    )
