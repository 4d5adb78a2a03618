"""Qwen3.5's split of a projection into Q, K, V and a gate, with Gemma's norm and a rotation."""

import torch
from _meanings import rms_norm, rope
from sglang.kernels.ops.attention.qk_gemma_norm_rope import qk_gemma_norm_rope


def kernel(qkv, positions, cos_sin, weights, eps, QH, KH):
    D, rotary = len(weights[0]), cos_sin.shape[-1]
    return qk_gemma_norm_rope(qkv, positions, cos_sin, *weights, eps, QH, KH, D, rotary)


def reference(qkv, positions, cos_sin, weights, eps, QH, KH):
    gated, k, v = qkv.unflatten(1, (-1, len(weights[0]))).split([2 * QH, KH, KH], 1)
    q, k = (
        rope(rms_norm(x, 1 + weight, eps), cos_sin[positions], neox=True)
        for x, weight in zip((gated[:, 0::2], k), weights, strict=True)
    )
    return [x.flatten(1) for x in (q, k, v, gated[:, 1::2])]


def inputs(T=2, QH=3, KH=1, D=32, ROTARY=8):
    qkv = torch.randn(T, 2 * (QH + KH) * D, dtype=torch.bfloat16)
    weights = [torch.randn(D, dtype=torch.bfloat16) for _ in range(2)]
    return (
        qkv,
        torch.arange(T).flip(0),
        torch.randn(T, ROTARY, dtype=torch.bfloat16),
        weights,
        1e-6,
        QH,
        KH,
    )
