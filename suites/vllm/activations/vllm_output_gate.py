"""Beam's sigmoid gate on an attention's output, with a bias for each head."""

import torch
from vllm.models.beam.nvidia.attention_ops import beam_output_gate


def kernel(x, gate, bias):
    heads = len(bias)
    return beam_output_gate(x, gate, bias, num_heads=heads, head_dim=x.shape[1] // heads)


def reference(x, gate, bias):
    return x * (gate.unflatten(1, (len(bias), -1)) + bias[:, None]).sigmoid().flatten(1)


def inputs(T=3, H=3, D=40):
    return torch.randn(T, H * D), torch.randn(T, 2 * H * D)[:, H * D :], torch.randn(H)
