"""Kimi delta attention's gated RMSNorm, in place. Heads over 512 wide have their own kernel."""

import torch
import torch.nn.functional as F
from _meanings import rms_norm
from vllm.third_party.flash_linear_attention.ops.fused_norm_gate import rms_norm_gated


def kernel(x, gate, weight, activation, eps):
    rms_norm_gated(x, gate, weight, None, activation, eps=eps)


def reference(x, gate, weight, activation, eps):
    x.copy_(
        rms_norm(x, weight, eps) * (gate.sigmoid() if activation == "sigmoid" else F.silu(gate))
    )


def inputs(T=6, H=3, D=24, ACTIVATION="sigmoid"):
    return torch.randn(T, H, D), torch.randn(T, 2 * H, D)[:, H:], torch.randn(D), ACTIVATION, 1e-6
