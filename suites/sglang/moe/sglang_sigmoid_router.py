"""A router whose bias helps to choose the experts, but not to weigh them."""

import torch
from sglang.kernels.ops.moe.moe_fused_gate import moe_fused_gate


def kernel(logits, bias, top):
    return moe_fused_gate(logits, bias, top)


def reference(logits, bias, top):
    scores = logits.sigmoid()
    ids = (scores + bias).topk(top).indices
    chosen = ids[..., None] == torch.arange(len(bias))
    weights = torch.where(chosen, scores[:, None], 0).sum(-1)
    return weights / weights.sum(-1, keepdim=True), ids.int()


def inputs(T=2, E=6, TOP=2):
    return torch.randn(T, E), torch.randn(E), TOP
