"""The product of each token with its experts' GPTQ weights: unsigned, and centred on mid-range."""

import torch
import triton.language as tl
from _batches import ints
from _quantisation import dequantise
from _routes import aligned_blocks, choices
from sglang.kernels.ops.moe.fused_moe_triton_kernels import invoke_fused_moe_kernel

TILES = {"BLOCK_SIZE_M": 16, "BLOCK_SIZE_N": 32, "BLOCK_SIZE_K": 32, "GROUP_SIZE_M": 1}


def kernel(x, weights, scales, ids, shares, bits, group):
    out = x.new_empty(*ids.shape, weights.shape[1])
    order, owners = aligned_blocks(ids, TILES["BLOCK_SIZE_M"])
    tensors = x, weights, None, out, None, scales, None
    routing = shares, ids, order, owners, ints([len(order)]), False, ids.shape[1]
    formats = False, False, bits == 8, bits == 4, False
    invoke_fused_moe_kernel(*tensors, *routing, TILES, tl.bfloat16, *formats, [0, group])
    return out


def reference(x, weights, scales, ids, shares, bits, group):
    if bits == 4:
        weights = torch.stack([weights % 16, weights // 16], -1).flatten(-2)
    weights = dequantise(weights.int() - 2 ** (bits - 1), scales, 1, group)
    out = torch.einsum("tk,tcnk->tcn", x.float(), weights[ids])
    return torch.where(ids[..., None] >= 0, out, 0).bfloat16()


def inputs(T=2, E=2, TOP=2, N=6, K=48, GROUP=16, BITS=4):
    weights = torch.randint(256, (E, N, K * BITS // 8), dtype=torch.uint8)
    x, scales = (
        torch.randn(T, K, dtype=torch.bfloat16),
        torch.randn(E, N, K // GROUP, dtype=torch.bfloat16),
    )
    return x, weights, scales, choices(T, TOP, E), torch.randn(T, TOP), BITS, GROUP
