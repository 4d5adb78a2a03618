"""A draft model's Gemma norms of the embedding and the hidden state, joined or apart."""

import torch
from _meanings import rms_norm
from vllm.kernels.triton.fused_pre_fc_norms import fused_pre_fc_norms, fused_pre_fc_norms_split


def kernel(embeds, hidden, embed_weight, hidden_weight, eps):
    norms = fused_pre_fc_norms if embeds.shape == hidden.shape else fused_pre_fc_norms_split
    return norms(embeds, hidden, embed_weight, hidden_weight, eps)


def reference(embeds, hidden, embed_weight, hidden_weight, eps):
    both = rms_norm(embeds, 1 + embed_weight, eps), rms_norm(hidden, 1 + hidden_weight, eps)
    return torch.cat(both, -1) if embeds.shape == hidden.shape else both


def inputs(T=2, N=72, STREAMS=1, GAP=0):
    hidden = torch.randn(T, GAP + STREAMS * N)[:, GAP:]
    return torch.randn(T, N), hidden, torch.randn(N), torch.randn(STREAMS * N), 1e-6
