"""Mamba 2's grouped RMSNorm, gated before or after."""

import torch
import torch.nn.functional as F
from _meanings import rms_norm
from vllm.model_executor.layers.mamba.ops.layernorm_gated import rms_norm_gated


def kernel(x, weight, gate, eps, group, norm_first):
    return rms_norm_gated(x, weight, None, gate, eps, group, norm_first)


def reference(x, weight, gate, eps, group, norm_first):
    def norm(y):
        return rms_norm(y.unflatten(1, (-1, group)), 1, eps).flatten(1) * weight

    return norm(x) * F.silu(gate) if norm_first else norm(x * F.silu(gate))


def inputs(T=2, GROUPS=2, GROUP=32, NORM_FIRST=False):
    N = GROUPS * GROUP
    return torch.randn(T, N), torch.randn(N), torch.randn(T, 2 * N)[:, :N], 1e-5, GROUP, NORM_FIRST
