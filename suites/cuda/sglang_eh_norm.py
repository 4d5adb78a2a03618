"""SGLang's input to multi-token prediction: the RMSNorms of an embedding and a state, joined."""

import torch
from _meanings import rms_norm, spaced_rows
from sglang.kernels.ops.layernorm.fused_eh_norm import fused_eh_norm


def kernel(embedding, state, e_weight, h_weight, eps):
    return fused_eh_norm(embedding, state, e_weight, h_weight, eps)


def reference(embedding, state, e_weight, h_weight, eps):
    return torch.cat((rms_norm(embedding, e_weight, eps), rms_norm(state, h_weight, eps)), -1)


def inputs(T=2, N=512, GAP=0, dtype=torch.bfloat16):
    embedding, state = (spaced_rows(T, N, gap, dtype) for gap in (GAP, 2 * GAP))
    return embedding, state, torch.randn(N, dtype=dtype), torch.randn(N, dtype=dtype), 1e-6
