"""The gated delta net's output norm: RMSNorm or LayerNorm, and then a gate."""

import torch
import torch.nn.functional as F
from _meanings import rms_norm
from vllm.third_party.flash_linear_attention.ops.layernorm_guard import layer_norm_fwd


def kernel(x, weight, bias, gate, eps, activation):
    rms = bias is None
    return layer_norm_fwd(x, weight, bias, eps, gate, is_rms_norm=rms, activation=activation)[0]


def reference(x, weight, bias, gate, eps, activation):
    y = (
        rms_norm(x, weight, eps)
        if bias is None
        else F.layer_norm(x, x.shape[1:], weight, bias, eps)
    )
    return y * (gate.sigmoid() if activation == "sigmoid" else F.silu(gate))


def inputs(T=3, N=24, RMS=True, ACTIVATION="swish"):
    bias = None if RMS else torch.randn(N)
    return torch.randn(T, N), torch.randn(N), bias, torch.randn(T, N), 1e-6, ACTIVATION
