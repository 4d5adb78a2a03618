"""Inkling's SwiGLU, whose gates and values alternate."""

import torch
import torch.nn.functional as F
from vllm.models.inkling.nvidia.ops.silu_and_mul import silu_and_mul_triton


def kernel(x):
    return silu_and_mul_triton(x)


def reference(x):
    return F.silu(x[:, 0::2]) * x[:, 1::2]


def inputs(T=3, D=264):
    return torch.randn(T, 2 * D, dtype=torch.bfloat16)
