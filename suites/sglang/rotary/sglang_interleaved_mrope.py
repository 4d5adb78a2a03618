"""Qwen3-VL's rotary embedding, whose frequencies go to time, height and width in turn.

Qwen3.5 turns only the first ROTARY features of a head. The first token is at the last position.
"""

import torch
from _meanings import rope
from sglang.kernels.ops.attention.rotary_triton import triton_mrope_fused


def kernel(q, k, cos_sin, positions, sections, neox):
    D, rotary = q.shape[-1], cos_sin.shape[-1]
    q, k = q.flatten(1), k.flatten(1)
    triton_mrope_fused(q, k, cos_sin, positions, sections, D, rotary, True, False, neox, None)


def reference(q, k, cos_sin, positions, sections, neox):
    axes = [axis for turn in range(max(sections)) for axis in range(3) if turn < sections[axis]]
    angles = torch.stack([cos_sin[positions[axis], i] for i, axis in enumerate(2 * axes)], -1)
    for x in (q, k):
        x.copy_(rope(x, angles, neox))


def inputs(T=2, QH=3, KH=1, D=32, ROTARY=32, NEOX=True, POSITIONS=12):
    q, k = (torch.randn(T, heads, D, dtype=torch.bfloat16) for heads in (QH, KH))
    positions = torch.randperm(POSITIONS)[: 3 * T].view(3, T)
    positions[0, 0] = POSITIONS - 1
    spatial = 5 * ROTARY // 32
    sections = [ROTARY // 2 - 2 * spatial, spatial, spatial]
    return q, k, torch.randn(POSITIONS, ROTARY, dtype=torch.bfloat16), positions, sections, NEOX
