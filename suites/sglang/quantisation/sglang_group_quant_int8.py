"""Quantisation to int8 with a scale for each group. SGLang's format rounds toward zero."""

import torch
from sglang.kernels.ops.quantization.int8_kernel import per_token_group_quant_int8


def kernel(x, group):
    return per_token_group_quant_int8(x, group)


def reference(x, group):
    groups = x.float().unflatten(-1, (-1, group))
    scales = groups.abs().amax(-1, keepdim=True).clamp(min=1e-10) / 127
    return (groups / scales).clamp(-128, 127).to(torch.int8).flatten(-2), scales[..., 0]


def inputs(T=2, N=24, GROUP=12):
    return torch.randn(T, N, dtype=torch.bfloat16), GROUP
