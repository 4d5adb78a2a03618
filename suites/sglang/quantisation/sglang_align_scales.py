"""The copy of scales for TMA. Its values are compared, and its column-major strides are not."""

import torch
from sglang.kernels.ops.moe.ep_moe_kernels import tma_align_input_scale


def kernel(scales):
    return tma_align_input_scale(scales)


def reference(scales):
    return scales


def inputs(T=5, GROUPS=3, BY_COLUMN=False):
    return torch.randn(GROUPS, T).T if BY_COLUMN else torch.randn(T, GROUPS)
