"""ERNIE 4.5 VL's rotary embedding: height and width take frequencies in turn, and time the rest."""

import torch
from _meanings import rope
from sglang.kernels.ops.attention.rotary_triton import triton_ernie45_rope_fused_inplace


def kernel(q, k, cos_sin, positions, sections, neox):
    D, rotary = q.shape[-1], cos_sin.shape[-1]
    q, k = q.flatten(1), k.flatten(1)
    triton_ernie45_rope_fused_inplace(q, k, cos_sin, positions, sections, D, rotary, neox)


def reference(q, k, cos_sin, positions, sections, neox):
    axes = [1, 2] * sections[0] + [0] * sections[2]
    angles = torch.stack([cos_sin[positions[axis], i] for i, axis in enumerate(2 * axes)], -1)
    for x in (q, k):
        x.copy_(rope(x, angles, neox))


def inputs(T=2, QH=5, KH=1, D=24, NEOX=False, POSITIONS=12):
    q, k = (torch.randn(T, heads, D, dtype=torch.bfloat16) for heads in (QH, KH))
    positions = torch.randperm(POSITIONS)[: 3 * T].view(3, T)
    return q, k, torch.randn(POSITIONS, 16, dtype=torch.bfloat16), positions, [3, 3, 2], NEOX
