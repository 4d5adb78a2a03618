"""The copy of Q, K and V out of their projection, with Q and K normalised."""

import torch
from _recurrences import l2_norm
from sglang.kernels.ops.attention.fla.l2norm import gdn_prefill_qkv_prepare_fwd


def kernel(q, k, v):
    return gdn_prefill_qkv_prepare_fwd(q, k, v)


def reference(q, k, v):
    return l2_norm(q), l2_norm(k), v


def inputs(T=17, H=1, VH=2, D=6):
    return torch.randn(T, 2 * H + VH, D, dtype=torch.bfloat16).split([H, H, VH], 1)
