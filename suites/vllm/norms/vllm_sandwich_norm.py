"""Beam's step between sublayers: a norm, a scaled residual add, and the next norm if any."""

import torch
from _meanings import rms_norm
from vllm.models.beam.nvidia.layernorm import beam_norm_residual_norm


def kernel(x, residual, weight, next_weight, eps, scales):
    next_eps = None if next_weight is None else eps
    return beam_norm_residual_norm(x, residual, weight, eps, next_weight, next_eps, scales)


def reference(x, residual, weight, next_weight, eps, scales):
    total = scales[0] * rms_norm(x, weight, eps) + scales[1] * residual
    return total, None if next_weight is None else rms_norm(total, next_weight, eps)


def inputs(T=2, N=40, NEXT=True):
    next_weight = torch.randn(N) if NEXT else None
    return torch.randn(T, N), torch.randn(T, N), torch.randn(N), next_weight, 1e-6, (0.25, 1.5)
