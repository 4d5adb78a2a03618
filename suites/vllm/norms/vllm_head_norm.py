"""Beam's RMSNorm of each head, on a view of a fused projection."""

import torch
from _meanings import rms_norm
from vllm.models.beam.nvidia.layernorm import beam_rms_norm


def kernel(x, weight, eps):
    return beam_rms_norm(x, weight, eps)


def reference(x, weight, eps):
    return rms_norm(x, weight, eps)


def inputs(T=2, H=3, D=40):
    return torch.randn(T, H + 2, D)[:, :H], torch.randn(D), 1e-6
