"""Inkling's SwiGLU for its shared experts, with their scales and each token's weights."""

import torch
import torch.nn.functional as F
from vllm.models.inkling.nvidia.ops.silu_and_mul import sink_silu_mul_epilogue


def kernel(x, in_scale, weights, out_scale):
    return sink_silu_mul_epilogue(x, in_scale, weights, out_scale, len(in_scale), x.dtype)


def reference(x, in_scale, weights, out_scale):
    x = x.unflatten(1, (len(in_scale), -1)) * in_scale[:, None]
    return (F.silu(x[..., 0::2]) * x[..., 1::2] * (weights * out_scale)[..., None]).flatten(1)


def inputs(T=2, E=2, D=24):
    return torch.randn(T, E * 2 * D), torch.randn(E), torch.randn(T, E + 3)[:, 3:], torch.randn(E)
