"""SwiGLU and then quantisation to fp8, with a scale for each token."""

import torch
import torch.nn.functional as F
from _quantisation import quantise
from vllm.model_executor.layers.fused_moe.silu_mul_token_quant import silu_mul_token_quant


def kernel(x):
    return silu_mul_token_quant(x)


def reference(x):
    gate, up = x.chunk(2, -1)
    return quantise(F.silu(gate) * up, least_scale=1 / (448 * 512))


def inputs(T=2, D=12):
    return torch.randn(T, 2 * D)
