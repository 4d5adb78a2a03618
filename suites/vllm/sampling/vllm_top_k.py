"""Top-k sampling drops every token below the k-th likeliest."""

import math

import torch
from _batches import ints
from vllm.v1.sample.ops.topk_topp_triton import apply_top_k_top_p_triton


def kernel(logits, k):
    apply_top_k_top_p_triton(logits, ints([k] * len(logits)), None)


def reference(logits, k):
    kept = logits.topk(k).indices[..., None] == torch.arange(logits.shape[1])
    logits.masked_fill_(~kept.any(1), -math.inf)


def inputs(T=1, V=8, K=3):
    return torch.randn(T, V), K
