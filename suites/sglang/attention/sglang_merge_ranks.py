"""The merge of the attention states of several context-parallel ranks."""

import torch
from sglang.kernels.ops.attention.dcp_kernels import dcp_lse_combine_triton


def kernel(outputs, lse, natural):
    return dcp_lse_combine_triton(outputs, lse, natural, return_lse=True)


def reference(outputs, lse, natural):
    mass = lse.exp() if natural else lse.exp2()
    total = mass.sum(0)
    merged = (outputs * (mass / total)[..., None]).sum(0)
    return merged, total.log() if natural else total.log2()


def inputs(RANKS=3, T=2, H=2, D=8, NATURAL=True):
    return torch.randn(RANKS, T, H, D), torch.randn(RANKS, T, H), NATURAL
