"""Inkling's RMSNorm. Up to 2048 features, a persistent kernel takes several rows at once."""

import torch
from _meanings import rms_norm
from vllm.models.inkling.nvidia.ops.norm import rmsnorm


def kernel(x, weight, eps):
    return rmsnorm(x, weight, eps)


def reference(x, weight, eps):
    return rms_norm(x, weight, eps)


def inputs(T=2, N=2050, GAP=0):
    return torch.randn(T, GAP + N)[:, GAP:], torch.randn(N), 1e-6
