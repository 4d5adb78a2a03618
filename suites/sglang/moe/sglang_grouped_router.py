"""DeepSeek's router in groups. Safety only: no reference is written for the choice of groups."""

import torch
from sglang.kernels.ops.moe.moe_fused_gate import moe_fused_gate


def kernel(logits, bias, top, groups):
    return moe_fused_gate(logits, bias, top, num_expert_group=groups, topk_group=2)


def inputs(T=5, E=12, TOP=3, GROUPS=3):
    return torch.randn(T, E), torch.randn(E), TOP, GROUPS
