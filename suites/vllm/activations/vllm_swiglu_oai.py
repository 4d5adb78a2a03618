"""MiniMax M3's SwiGLU, with GPT-OSS's slope, offset and optional clamps."""

import torch
from vllm.models.minimax_m3.amd.ops.swiglu_oai import swiglu_oai_split


def kernel(x, alpha, beta, limit):
    return swiglu_oai_split(x, alpha, beta, limit)


def reference(x, alpha, beta, limit):
    gate, up = x.chunk(2, -1)
    if limit is not None:
        gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
    return gate * torch.sigmoid(alpha * gate) * (up + beta)


def inputs(T=2, D=260, CLAMP=True):
    return torch.randn(T, 2 * D, dtype=torch.bfloat16), 1.702, 1.0, 7.0 if CLAMP else None
