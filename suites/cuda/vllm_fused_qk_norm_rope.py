"""vLLM's RMSNorm of each query and key head followed by RoPE, with the heads of Qwen3 8B."""

import torch
from _meanings import rms_norm, rope
from vllm import _custom_ops as ops


def kernel(qkv, heads, q_weight, k_weight, eps, cos_sin, positions, neox, per_warp):
    size = qkv.shape[-1]
    ops.fused_qk_norm_rope(
        qkv.flatten(1), *heads, size, eps, q_weight, k_weight, cos_sin, neox, positions, per_warp
    )


def reference(qkv, heads, q_weight, k_weight, eps, cos_sin, positions, neox, per_warp):
    q, k, _ = qkv.split(heads, 1)
    for x, weight in ((q, q_weight), (k, k_weight)):
        x.copy_(rope(rms_norm(x, weight, eps), cos_sin[positions], neox))


def inputs(
    T=2, Q=32, KV=8, D=128, ROTARY=128, POSITIONS=64, NEOX=True, PER_WARP=-1, dtype=torch.bfloat16
):
    qkv = torch.randn(T, Q + 2 * KV, D, dtype=dtype)
    q_weight, k_weight = (torch.randn(D, dtype=dtype) for _ in range(2))
    cos_sin, positions = torch.randn(POSITIONS, ROTARY, dtype=dtype), torch.randperm(POSITIONS)[:T]
    return qkv, (Q, KV, KV), q_weight, k_weight, 1e-6, cos_sin, positions, NEOX, PER_WARP
