"""The expansion of AWQ's 4-bit weights. A word holds eight columns, the even ones first."""

import torch
from sglang.kernels.ops.quantization.awq_triton import awq_dequantize_triton


def kernel(weight, scales, zeros):
    return awq_dequantize_triton(weight, scales, zeros)


def reference(weight, scales, zeros):
    def unpack(words):
        nibbles = words[..., None] >> 4 * torch.arange(8) & 15
        return nibbles.unflatten(-1, (2, 4)).mT.flatten(1)

    groups = unpack(weight).unflatten(0, (len(scales), -1))
    return ((groups - unpack(zeros)[:, None]) * scales[:, None]).flatten(0, 1)


def inputs(K=64, N=16, GROUP=32):
    weight, zeros = (
        torch.randint(-(2**31), 2**31, (k, N // 8), dtype=torch.int32) for k in (K, K // GROUP)
    )
    return weight, torch.randn(K // GROUP, N, dtype=torch.float16), zeros
