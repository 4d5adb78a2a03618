"""An embedding lookup, with or without the first layer's RMSNorm."""

import torch
from _meanings import rms_norm
from vllm.model_executor.layers.fused_embed_norm import fused_embed_norm


def kernel(ids, table, weight, eps):
    return fused_embed_norm(ids, table, weight, eps)


def reference(ids, table, weight, eps):
    return table[ids], None if weight is None else rms_norm(table[ids], weight, eps)


def inputs(T=3, V=5, N=72, NORM=True):
    ids = V - 1 - torch.arange(T, dtype=torch.int32) // 2 % V
    return ids, torch.randn(V, N), torch.randn(N) if NORM else None, 1e-6
