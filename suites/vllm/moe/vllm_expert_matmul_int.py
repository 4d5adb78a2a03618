"""The experts' product with GPTQ's 4-bit or 8-bit weights, which are one seeded sample."""

import torch
import triton.language as tl
from _quantisation import dequantise
from _routing import blocks_by_expert, routes
from vllm.model_executor.layers.fused_moe.fused_moe import invoke_fused_moe_wna16_triton_kernel

CONFIG = {
    "BLOCK_SIZE_M": 16,
    "BLOCK_SIZE_N": 16,
    "BLOCK_SIZE_K": 32,
    "GROUP_SIZE_M": 1,
    "SPLIT_K": 1,
}


def kernel(x, packed, scales, ids, shares, bits, group):
    out = x.new_empty(*ids.shape, packed.shape[1])
    invoke_fused_moe_wna16_triton_kernel(
        x,
        packed,
        out,
        scales,
        None,
        shares,
        *blocks_by_expert(ids, 16),
        True,
        ids.shape[1],
        CONFIG,
        tl.float32,
        bits == 8,
        bits == 4,
        [0, group],
    )
    return out


def reference(x, packed, scales, ids, shares, bits, group):
    levels = packed if bits == 8 else torch.stack([packed & 15, packed >> 4], -1).flatten(2)
    weight = dequantise(levels.int() - 2 ** (bits - 1), scales, 1, group)
    return torch.einsum("tk,trnk->trn", x, weight[ids]) * shares[..., None]


def inputs(T=3, E=4, N=6, K=64, BITS=4, GROUP=32):
    packed = torch.randint(256, (E, N, K * BITS // 8), dtype=torch.uint8)
    return (
        torch.randn(T, K),
        packed,
        torch.randn(E, N, K // GROUP),
        routes(T, 2, E),
        torch.randn(T, 2),
        BITS,
        GROUP,
    )
