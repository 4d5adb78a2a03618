"""Inkling's residual add and RMSNorm."""

import torch
from _meanings import rms_norm
from vllm.models.inkling.nvidia.ops.norm import add_rmsnorm


def kernel(residual, x, weight, eps):
    return add_rmsnorm(residual, x, weight, eps)


def reference(residual, x, weight, eps):
    return rms_norm(residual + x, weight, eps), residual + x


def inputs(T=2, N=72):
    return torch.randn(T, N), torch.randn(T, 2 * N)[:, N:], torch.randn(N), 1e-6
