"""One context-parallel rank's attention output, weighted by its share of the softmax."""

import torch
from sglang.kernels.ops.attention.dcp_kernels import correct_attn_out


def kernel(out, lse, rank, natural):
    T, H, D = out.shape
    return correct_attn_out(out, lse, rank, None, out.new_empty(H, T, D), natural)


def reference(out, lse, rank, natural):
    mass = lse.exp() if natural else lse.exp2()
    total = mass.sum(0)
    weighted = out * (mass[rank] / total)[..., None]
    return weighted.transpose(0, 1), total.log() if natural else total.log2()


def inputs(RANKS=4, T=2, H=3, D=8, NATURAL=True):
    return torch.randn(T, H, D), torch.randn(RANKS, T, H), 1, NATURAL
