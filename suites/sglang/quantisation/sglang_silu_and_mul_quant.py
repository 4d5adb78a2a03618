"""SwiGLU, quantised to fp8 in groups."""

import torch
import torch.nn.functional as F
from _quantisation import quantise
from sglang.kernels.ops.activation.silu_mul_fp8_group_quant import silu_mul_fp8_group_quant


def kernel(x, group):
    return silu_mul_fp8_group_quant(x, False, group)


def reference(x, group):
    gate, up = x.float().unflatten(-1, (2, -1, group)).unbind(1)
    values, scales = quantise(F.silu(gate) * up, least_peak=1e-10)
    return values.flatten(-2), scales[..., 0]


def inputs(T=2, D=72, GROUP=8):
    return torch.randn(T, 2 * D, dtype=torch.bfloat16), GROUP
