"""The fp8 product with a scale for each block of the weights, and each group of a token."""

import torch
from _quantisation import FP8, dequantise
from vllm.model_executor.layers.quantization.utils.fp8_utils import w8a8_triton_block_scaled_mm


def kernel(x, weight, x_scale, weight_scale, block):
    return w8a8_triton_block_scaled_mm(
        x, weight, x_scale, weight_scale, [block, block], torch.float32
    )


def reference(x, weight, x_scale, weight_scale, block):
    return dequantise(x, x_scale, 1, block) @ dequantise(weight, weight_scale, block, block).T


def inputs(M=2, N=34, K=40, BLOCK=32):
    groups = -(-K // BLOCK)
    scales = torch.randn(M, groups), torch.randn(-(-N // BLOCK), groups)
    return torch.randn(M, K).to(FP8), torch.randn(N, K).to(FP8), *scales, BLOCK
