"""SGLang's RMSNorm of each query and key head, in place."""

import torch
from _meanings import rms_norm
from sglang.kernels.ops.layernorm.norm import fused_inplace_qknorm


def kernel(q, k, q_weight, k_weight, eps):
    fused_inplace_qknorm(q, k, q_weight, k_weight, eps)


def reference(q, k, q_weight, k_weight, eps):
    q.copy_(rms_norm(q, q_weight, eps))
    k.copy_(rms_norm(k, k_weight, eps))


def inputs(T=2, Q=8, KV=2, D=128, GAP=0, dtype=torch.bfloat16):
    q, k = (torch.randn(T, heads + GAP, D, dtype=dtype)[:, :heads] for heads in (Q, KV))
    return q, k, torch.randn(D, dtype=dtype), torch.randn(D, dtype=dtype), 1e-6
