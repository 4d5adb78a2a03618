"""Quantisation to fp8 with a scale for each group of a token's features, in either layout."""

import torch
from _quantisation import quantise
from sglang.kernels.ops.quantization.fp8_kernel import _per_token_group_quant_8bit_raw


def kernel(x, group, by_column, aligned):
    return _per_token_group_quant_8bit_raw(
        x, group, column_major_scales=by_column, scale_tma_aligned=aligned
    )


def reference(x, group, by_column, aligned):
    values, scales = quantise(x.float().unflatten(-1, (-1, group)), least_peak=1e-10)
    return values.flatten(-2), scales[..., 0]


def inputs(T=3, N=48, GROUP=24, BY_COLUMN=False, ALIGNED=False):
    return torch.randn(T, N, dtype=torch.bfloat16), GROUP, BY_COLUMN, ALIGNED
