"""SGLang's RMSNorm of each query and key head followed by RoPE, whose angles it computes itself."""

import torch
from _meanings import rms_norm, rope
from sglang.kernels.ops.attention.fused_qknorm_rope import fused_qk_norm_rope

BASE, NO_YARN = 10000.0, (1.0, 0.0, 0.0, 1.0)


def kernel(qkv, heads, q_weight, k_weight, eps, positions):
    arguments = eps, q_weight, k_weight, BASE, True, positions, *NO_YARN
    fused_qk_norm_rope(qkv.flatten(1), *heads, qkv.shape[-1], *arguments)


def reference(qkv, heads, q_weight, k_weight, eps, positions):
    size = qkv.shape[-1]
    angles = positions[:, None] * BASE ** (-torch.arange(0, size, 2) / size)
    cos_sin = torch.cat((angles.cos(), angles.sin()), -1)
    q, k, _ = qkv.split(heads, 1)
    for x, weight in ((q, q_weight), (k, k_weight)):
        x.copy_(rope(rms_norm(x, weight, eps), cos_sin, neox=True))


def inputs(T=2, Q=3, KV=1, D=64, dtype=torch.bfloat16):
    qkv = torch.randn(T, Q + 2 * KV, D, dtype=dtype)
    q_weight, k_weight = (torch.randn(D, dtype=dtype) for _ in range(2))
    return qkv, (Q, KV, KV), q_weight, k_weight, 1e-6, torch.arange(5, T + 5, dtype=torch.int32)
