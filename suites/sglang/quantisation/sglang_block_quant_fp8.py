"""Quantisation of a weight to fp8, with a scale for each block. The last blocks are partial."""

import torch
from _quantisation import FP8, quantise
from sglang.kernels.ops.quantization.fp8_kernel import block_quant_fp8


def kernel(x, block):
    return block_quant_fp8(x, block)


def reference(x, block):
    values, scales = torch.empty_like(x, dtype=FP8), []
    for source, target in zip(x.split(block[0]), values.split(block[0]), strict=True):
        for tile, out in zip(source.split(block[1], 1), target.split(block[1], 1), strict=True):
            flat, scale = quantise(tile.flatten().float(), least_peak=1e-10)
            out.copy_(flat.view(tile.shape))
            scales.append(scale)
    return values, torch.cat(scales).view(-(-len(x) // block[0]), -1)


def inputs(M=6, N=10, ROWS=4, COLUMNS=6, TRANSPOSED=False):
    x = torch.randn((N, M) if TRANSPOSED else (M, N), dtype=torch.bfloat16)
    return x.T if TRANSPOSED else x, (ROWS, COLUMNS)
