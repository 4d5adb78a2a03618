"""Bailing's multimodal rotation, in place. A negative position turns the other way."""

import torch
from _meanings import rope
from vllm.model_executor.layers.rotary_embedding.bailing_mrope import triton_bailing_mrope


def kernel(q, k, positions, table, spatial):
    triton_bailing_mrope(q, k, positions, table, spatial, q.shape[-1], table.shape[1])


def reference(
    q,
    k,
    positions,
    table,
    spatial,
):
    # Height and width take the first frequencies in turn, and time has the rest.
    half = table.shape[1] // 2
    axes = [1, 2] * (spatial // 2) + [0] * (half - spatial)
    at = torch.stack([positions[axis] for axis in axes], -1)
    cos, sin = (part.gather(0, at.abs()) for part in table.chunk(2, -1))
    for x in (q, k):
        x.copy_(rope(x, torch.cat([cos, torch.where(at < 0, -sin, sin)], -1), False))


def inputs(T=3, H=3, KH=1, D=16, ROTARY=12):
    q, k, _ = torch.randn(T, H + 2 * KH, D).split([H, KH, KH], 1)
    return q, k, torch.arange(3 * T).view(3, T) % 9 - 4, torch.randn(5, ROTARY), 4
