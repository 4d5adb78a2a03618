"""SwiGLU, quantised to fp8 in groups. TRANSPOSED stores the scales group by group."""

import torch
import torch.nn.functional as F
from _quantisation import quantise
from sglang.kernels.ops.activation.silu_mul_fp8_group_quant import silu_mul_fp8_group_quant


def kernel(x, group, transposed):
    return silu_mul_fp8_group_quant(x, transposed, group)


def reference(x, group, transposed):
    gate, up = x.float().unflatten(-1, (2, -1, group)).unbind(1)
    values, scales = quantise(F.silu(gate) * up, least_peak=1e-10)
    scales = scales[..., 0]
    return values.flatten(-2), scales.T.reshape(scales.shape) if transposed else scales


def inputs(T=2, D=72, GROUP=8, TRANSPOSED=False):
    return torch.randn(T, 2 * D, dtype=torch.bfloat16), GROUP, TRANSPOSED
