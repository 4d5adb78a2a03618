"""The L2 norm of linear attention's queries and keys. Rows of over 512 have their own kernel."""

import torch
from _recurrences import l2_norm
from sglang.kernels.ops.attention.fla.l2norm import l2norm_fwd


def kernel(x):
    return l2norm_fwd(x)


def reference(x):
    return l2_norm(x)


def inputs(T=6, H=3, D=24):
    return torch.randn(T, H, D, dtype=torch.bfloat16)
