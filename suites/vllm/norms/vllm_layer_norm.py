"""Mistral's LayerNorm, which rounds to bf16 by arithmetic on a float's bits."""

import torch
import torch.nn.functional as F
from vllm.models.mistral.nvidia.ops.layernorm import layer_norm


def kernel(x, weight, bias, eps):
    return layer_norm(x, weight, bias, eps)


def reference(x, weight, bias, eps):
    return F.layer_norm(x, x.shape[1:], weight, bias, eps)


def inputs(T=2, N=72, dtype=torch.bfloat16):
    weight, bias = torch.randn(2, N, dtype=dtype)
    return torch.randn(T, N, dtype=dtype), weight, bias, 1e-5
