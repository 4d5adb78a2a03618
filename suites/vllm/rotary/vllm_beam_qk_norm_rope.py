"""Beam's RMSNorm and partial rotation of q and k, in either pairing."""

import torch
from _meanings import rms_norm, rope
from vllm.models.beam.nvidia.attention_ops import beam_qk_norm_rope


def kernel(q, k, q_weight, k_weight, eps, positions, table, neox):
    D = len(q_weight)
    return beam_qk_norm_rope(
        q, k, q_weight, k_weight, eps, positions, table, D, table.shape[1], neox
    )


def reference(q, k, q_weight, k_weight, eps, positions, table, neox):
    return [
        rope(rms_norm(x.unflatten(1, (-1, len(w))), w, eps), table[positions], neox).flatten(1)
        for x, w in ((q, q_weight), (k, k_weight))
    ]


def inputs(T=5, H=3, KH=1, D=24, ROTARY=12, NEOX=True):
    q, k, _ = torch.randn(T, (H + 2 * KH) * D).split([H * D, KH * D, KH * D], 1)
    positions = 6 - torch.arange(T) % 7
    return q, k, torch.randn(D), torch.randn(D), 1e-6, positions, torch.randn(7, ROTARY), NEOX
