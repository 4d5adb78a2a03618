"""Mamba's and Qwen3-Next's norm in groups, with a SiLU gate before or after it."""

import torch
import torch.nn.functional as F
from _meanings import rms_norm
from sglang.kernels.ops.attention.fla.layernorm_gated import layernorm_fn


def kernel(x, weight, bias, z, eps, group, gate_last, rms):
    return layernorm_fn(x, weight, bias, z, eps, group, gate_last, rms)


def reference(x, weight, bias, z, eps, group, gate_last, rms):
    groups = (x if gate_last else x * F.silu(z)).unflatten(-1, (-1, group))
    normed = rms_norm(groups, 1, eps) if rms else F.layer_norm(groups, (group,), eps=eps)
    y = normed.flatten(-2) * weight + bias
    return y * F.silu(z) if gate_last else y


def inputs(T=3, N=48, GROUP=24, GATE_LAST=True, RMS=True):
    x, z = (torch.randn(T, N, dtype=torch.bfloat16) for _ in range(2))
    weight, bias = (torch.randn(N, dtype=torch.bfloat16) for _ in range(2))
    return x, weight, bias, z, 1e-5, GROUP, GATE_LAST, RMS
