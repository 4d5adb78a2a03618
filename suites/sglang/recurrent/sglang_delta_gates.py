"""Gated DeltaNet's logarithm of the decay, and its rate of learning."""

import torch
import torch.nn.functional as F
from sglang.kernels.ops.attention.linear.fused_gdn_gating import fused_gdn_gating


def kernel(log_rate, a, b, bias, sharpness):
    return fused_gdn_gating(log_rate, a, b, bias, sharpness)


def reference(log_rate, a, b, bias, sharpness):
    return -log_rate.exp() * F.softplus(a + bias, sharpness)[None], b.float().sigmoid()[None]


def inputs(T=2, H=12, SHARPNESS=1.0):
    a, b = torch.randn(T, 2 * H, dtype=torch.bfloat16).chunk(2, -1)
    return torch.randn(H), a, b, torch.randn(H), SHARPNESS
