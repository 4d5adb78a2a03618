"""Qwen 3.5's Gemma norm and partial rotation of q and k. Each query head is followed by a gate."""

import torch
from _meanings import rms_norm, rope
from vllm.model_executor.layers.fused_qk_norm_rope import fused_qk_rmsnorm_rope_gate


def kernel(q_gate, k, q_weight, k_weight, table, positions, sections, eps):
    D = len(q_weight)
    shape = q_gate.shape[1] // (2 * D), k.shape[1] // D, D, table.shape[1]
    return fused_qk_rmsnorm_rope_gate(
        q_gate, k, q_weight, k_weight, table, positions, eps, *shape, sections, 1.0
    )


def reference(q_gate, k, q_weight, k_weight, table, positions, sections, eps):
    D = len(q_weight)
    angles = table[positions]
    if sections:  # Time, height and width take the frequencies in turn, and time has the rest.
        axes = [i % 3 if i // 3 < sections[i % 3] else 0 for i in range(sum(sections))]
        angles = torch.stack([angles[axis, :, i] for i, axis in enumerate(2 * axes)], -1)
    q, gate = q_gate.unflatten(1, (-1, 2, D)).unbind(2)
    q, k = rms_norm(q, 1 + q_weight, eps), rms_norm(k.unflatten(1, (-1, D)), 1 + k_weight, eps)
    return rope(q, angles, True).flatten(1), rope(k, angles, True).flatten(1), gate.flatten(1)


def inputs(T=2, H=3, KH=1, D=24, ROTARY=12, MULTIMODAL=False, dtype=torch.bfloat16):
    q_gate, k, _ = torch.randn(T, 2 * (H + KH) * D, dtype=dtype).split(
        [2 * H * D, KH * D, KH * D], 1
    )
    weights = torch.randn(D, dtype=dtype), torch.randn(D, dtype=dtype)
    positions = torch.arange(3 * T).view(3, T) % 7 if MULTIMODAL else 6 - torch.arange(T) % 7
    sections = [ROTARY // 2 - 3, 2, 1] if MULTIMODAL else None
    return q_gate, k, *weights, torch.randn(7, ROTARY, dtype=dtype), positions, sections, 1e-6
