"""DeepSeek V4's choice of 6 experts. Repeated maxima are not proved a top-k, so: safety alone."""

import torch
from vllm.model_executor.layers.fused_moe.router.dsv4_topk import dsv4_topk


def kernel(logits, bias, padding):
    return dsv4_topk(logits, bias, torch.int32, 2.5, padding)


def inputs(T=2, E=256, PADDED=False):
    return torch.randn(T, E), torch.randn(E), torch.arange(T) == T - 1 if PADDED else None
