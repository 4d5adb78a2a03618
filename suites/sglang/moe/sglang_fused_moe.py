"""The product of each token with the weights of its experts. A remote expert gives zeros.

FORMAT is bf16 with a bias, int8 weights with a scale for each channel, or fp8 scaled in blocks.
"""

import torch
import triton.language as tl
from _batches import ints
from _quantisation import FP8, dequantise
from _routes import aligned_blocks, choices
from sglang.kernels.ops.moe.fused_moe_triton_kernels import invoke_fused_moe_kernel

TILES = {"BLOCK_SIZE_M": 16, "BLOCK_SIZE_N": 32, "BLOCK_SIZE_K": 32, "GROUP_SIZE_M": 2}


def kernel(x, weights, bias, x_scales, scales, ids, shares, block):
    out = torch.empty(*ids.shape, weights.shape[1], dtype=torch.bfloat16)
    order, owners = aligned_blocks(ids, TILES["BLOCK_SIZE_M"])
    tensors = x, weights, bias, out, x_scales, scales, None
    routing = shares, ids, order, owners, ints([len(order)]), True, ids.shape[1]
    formats = weights.dtype == FP8, False, weights.dtype == torch.int8, False, False
    invoke_fused_moe_kernel(*tensors, *routing, TILES, tl.bfloat16, *formats, block)
    return out


def reference(x, weights, bias, x_scales, scales, ids, shares, block):
    if x_scales is not None:
        x = dequantise(x, x_scales, 1, block[1])
    if block:
        weights = dequantise(weights, scales, *block)
    elif scales is not None:
        weights = weights * scales[..., None]
    out = torch.einsum("tk,tcnk->tcn", x.float(), weights.float()[ids])
    if bias is not None:
        out = out + bias[ids]
    return torch.where(ids[..., None] >= 0, out * shares[..., None], 0).bfloat16()


def inputs(T=2, E=2, TOP=2, N=34, K=40, FORMAT="bf16"):
    x, weights = torch.randn(T, K, dtype=torch.bfloat16), torch.randn(E, N, K, dtype=torch.bfloat16)
    routing, groups = (choices(T, TOP, E), torch.randn(T, TOP)), -(-K // 32)
    if FORMAT == "bf16":
        return x, weights, torch.randn(E, N), None, None, *routing, None
    if FORMAT == "fp8":
        scales = torch.randn(T, groups), torch.randn(E, -(-N // 32), groups)
        return x.to(FP8), weights.to(FP8), None, *scales, *routing, [32, 32]
    return (
        x,
        torch.randint(-128, 128, (E, N, K), dtype=torch.int8),
        None,
        None,
        torch.randn(E, N),
        *routing,
        None,
    )
