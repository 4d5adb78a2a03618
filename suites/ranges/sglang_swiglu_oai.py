"""SGLang's clamped SwiGLU with an offset, with the width and the constants of gpt-oss."""

import torch
from sglang.kernels.ops.activation.minimax_m3_swiglu import swiglu_oai_split


def kernel(x, alpha, beta, limit):
    return swiglu_oai_split(x, alpha, beta, limit)


def reference(x, alpha, beta, limit):
    gate, up = x.chunk(2, dim=-1)
    if limit is not None:
        gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
    return gate * (alpha * gate).sigmoid() * (up + beta)


def inputs(T=2, D=2880, LIMIT=7.0, dtype=torch.bfloat16):
    return torch.randn(T, 2 * D, dtype=dtype), 1.702, 1.0, LIMIT or None
