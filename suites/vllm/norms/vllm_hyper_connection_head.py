"""DeepSeek V4's collapse of its residual streams, with gates computed from their norm."""

import torch
from _meanings import rms_norm
from vllm.model_executor.kernels.mhc.triton import hc_head_reduce_triton_kernel


def kernel(x, projection, scale, bias, out, eps):
    hc_head_reduce_triton_kernel(x, projection, scale, bias, out, eps, eps)


def reference(x, projection, scale, bias, out, eps):
    gates = torch.sigmoid(rms_norm(x.flatten(1), 1, eps) @ projection.T * scale + bias) + eps
    out.copy_(torch.einsum("ts,tsn->tn", gates, x))


def inputs(T=2, S=4, N=12):
    gating = torch.randn(S, S * N), torch.randn(1), torch.randn(S)
    return torch.randn(T, S, N), *gating, torch.empty(T, N), 1e-6
