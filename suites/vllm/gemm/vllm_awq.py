"""AWQ's 4-bit weights, dequantised or multiplied. The packed words are one seeded sample."""

import torch
from _quantisation import dequantise
from vllm.model_executor.layers.quantization.awq_triton import (
    awq_dequantize_triton,
    awq_gemm_triton,
)


def kernel(x, packed, scales, zeros, splits):
    if x is None:
        return awq_dequantize_triton(packed, scales, zeros)
    return awq_gemm_triton(x, packed, scales, zeros, splits)


def unpack(words):
    """A word holds its even columns in its low four nibbles, and its odd ones above."""
    return (words[..., None] >> 4 * torch.tensor([0, 4, 1, 5, 2, 6, 3, 7]) & 15).flatten(1)


def reference(x, packed, scales, zeros, splits):
    group = len(packed) // len(scales)
    weight = dequantise(
        unpack(packed) - unpack(zeros).repeat_interleave(group, 0), scales, group, 1
    )
    return weight if x is None else x @ weight


def inputs(M=2, N=16, K=64, GROUP=32, SPLITS=1, MULTIPLY=True):
    packed, zeros = (
        torch.randint(-(2**31), 2**31, (rows, N // 8), dtype=torch.int32)
        for rows in (K, K // GROUP)
    )
    return (
        torch.randn(M, K) if MULTIPLY else None,
        packed,
        torch.randn(K // GROUP, N),
        zeros,
        SPLITS,
    )
