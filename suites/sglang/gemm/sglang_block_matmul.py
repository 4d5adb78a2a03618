"""The product of 8-bit matrices, with a scale for each group of x and each block of the weight."""

import torch
from _quantisation import FP8, dequantise
from sglang.kernels.ops.gemm.fp8_kernel import w8a8_block_fp8_matmul_triton
from sglang.kernels.ops.gemm.int8_kernel import w8a8_block_int8_matmul


def kernel(x, weight, x_scales, weight_scales, block):
    matmul = w8a8_block_fp8_matmul_triton if x.dtype == FP8 else w8a8_block_int8_matmul
    return matmul(x, weight, x_scales, weight_scales, [block, block], torch.bfloat16)


def reference(x, weight, x_scales, weight_scales, block):
    x, weight = dequantise(x, x_scales, 1, block), dequantise(weight, weight_scales, block, block)
    return (x @ weight.T).bfloat16()


def inputs(T=2, N=34, K=40, BLOCK=32, INT8=False):
    x, weight = (
        torch.randint(-128, 128, (n, K), dtype=torch.int8) if INT8 else torch.randn(n, K).to(FP8)
        for n in (T, N)
    )
    rows, groups = -(-N // BLOCK), -(-K // BLOCK)
    return x, weight, torch.randn(T, groups), torch.randn(rows, groups), BLOCK
