"""Quantisation of a vision encoder's strided heads to fp8, padded to a multiple of 16."""

import torch
import torch.nn.functional as F
from _quantisation import saturate
from vllm.kernels.triton.qkv_padded_fp8_quant import quantize_fp8_pad_head_dim_triton

from lark_verify import floats


def kernel(x, scale, unscaled):
    return quantize_fp8_pad_head_dim_triton(x, scale, unscaled)


def reference(x, scale, unscaled):
    return saturate(F.pad(x if unscaled else x / scale, (0, -x.shape[-1] % 16)))


def inputs(T=6, H=3, D=24, UNSCALED=False):
    return torch.randn(T, 3, H, D)[:, 1], floats(1, low=0.001), UNSCALED
