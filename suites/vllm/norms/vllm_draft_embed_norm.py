"""A draft layer's input: the normed embedding, zero at position 0, beside the normed state."""

import torch
from _meanings import rms_norm
from vllm.model_executor.layers.fused_embed_norm import fused_embed_eh_norm


def kernel(positions, ids, table, hidden, embed_weight, hidden_weight, eps):
    return fused_embed_eh_norm(positions, ids, table, hidden, embed_weight, hidden_weight, eps)


def reference(positions, ids, table, hidden, embed_weight, hidden_weight, eps):
    embeds = table[ids].masked_fill(positions[:, None] == 0, 0)
    both = rms_norm(embeds, embed_weight, eps), rms_norm(hidden, hidden_weight, eps)
    return torch.cat(both, -1)


def inputs(T=3, V=5, N=72):
    ids = V - 1 - torch.arange(T, dtype=torch.int32) % V
    weights = torch.randn(N), torch.randn(N)
    return torch.arange(T), ids, torch.randn(V, N), torch.randn(T, N), *weights, 1e-6
