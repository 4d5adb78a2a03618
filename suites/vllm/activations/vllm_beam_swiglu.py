"""Beam's SwiGLU, whose blocks run across rows."""

import torch
import torch.nn.functional as F
from vllm.models.beam.nvidia.activation import beam_silu_mul


def kernel(x):
    return beam_silu_mul(x)


def reference(x):
    gate, up = x.chunk(2, -1)
    return F.silu(gate) * up


def inputs(T=3, D=350):
    return torch.randn(T, 2 * D, dtype=torch.bfloat16)
