"""Each token times the weights of each of its experts. An expert on another rank gives zeros."""

import torch
import triton.language as tl
from _quantisation import FP8, dequantise
from _routing import blocks_by_expert, local_experts, routes
from vllm.model_executor.layers.fused_moe.fused_moe import invoke_fused_moe_triton_kernel

CONFIG = {"BLOCK_SIZE_M": 16, "BLOCK_SIZE_N": 32, "BLOCK_SIZE_K": 32, "GROUP_SIZE_M": 2}


def kernel(x, weight, x_scale, weight_scale, bias, ids, shares, sort):
    out = shares.new_empty(*ids.shape, weight.shape[1])
    blocks = (
        blocks_by_expert(ids, 16)
        if sort
        else (None, ids.flatten(), ids.new_full((1,), 16 * ids.numel()))
    )
    fp8 = x_scale is not None
    invoke_fused_moe_triton_kernel(
        x,
        weight,
        out,
        x_scale,
        weight_scale,
        shares,
        *blocks,
        True,
        ids.shape[1],
        CONFIG,
        tl.float32,
        use_fp8_w8a8=fp8,
        use_int8_w8a8=False,
        use_int8_w8a16=False,
        use_int4_w4a16=False,
        per_channel_quant=False,
        block_shape=[32, 32] if fp8 else None,
        B_bias=bias,
    )
    return out


def reference(x, weight, x_scale, weight_scale, bias, ids, shares, sort):
    if x_scale is not None:
        x, weight = dequantise(x, x_scale, 1, 32), dequantise(weight, weight_scale, 32, 32)
    y = torch.einsum("tk,trnk->trn", x, weight[ids]) + bias[ids]
    return (y * shares[..., None]).masked_fill(ids[..., None] < 0, 0)


def inputs(T=3, E=4, N=34, K=36, SORT=True, QUANTISED=False):
    x, weight, scales = torch.randn(T, K), torch.randn(E - 1, N, K), (None, None)
    if QUANTISED:
        x, weight = x.to(FP8), weight.to(FP8)
        scales = torch.randn(T, -(-K // 32)), torch.randn(E - 1, -(-N // 32), -(-K // 32))
    ids = local_experts(E)[routes(T, 2, E)]
    return x, weight, *scales, torch.randn(E - 1, N), ids, torch.randn(T, 2), SORT
