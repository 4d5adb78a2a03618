"""Gemma 4's norm of each head of Q, K and V, in place in their joint projection."""

import torch
from _meanings import rms_norm
from sglang.kernels.ops.layernorm.gemma4_fused_ops import gemma_qkv_rmsnorm


def kernel(q, k, v, q_weight, k_weight, eps):
    _, QH, D = q.shape
    gemma_qkv_rmsnorm(q, k, v, q_weight, k_weight, QH, k.shape[1], D, eps)


def reference(q, k, v, q_weight, k_weight, eps):
    for x, weight in ((q, q_weight), (k, k_weight), (v, 1)):
        x.copy_(rms_norm(x, weight, eps))


def inputs(T=2, QH=3, KH=1, D=24):
    qkv = torch.randn(T, QH + 2 * KH, D, dtype=torch.bfloat16).split([QH, KH, KH], 1)
    return *qkv, torch.randn(D, dtype=torch.bfloat16), torch.randn(D, dtype=torch.bfloat16), 1e-6
