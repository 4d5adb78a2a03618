"""vLLM's quantisation to fp8 with a scale for each group of features, as DeepSeek V3 has it."""

import torch
from _meanings import FP8, to_fp8


def kernel(x, group, eps):
    out = torch.empty_like(x, dtype=FP8)
    scale = x.new_empty(len(x), x.shape[1] // group, dtype=torch.float32)
    torch.ops._C.per_token_group_fp8_quant(x, out, scale, group, eps, -448, 448, *[False] * 3)
    return out, scale


def reference(x, group, eps):
    groups = x.float().unflatten(1, (-1, group))
    scale = groups.abs().amax(-1).clamp(min=eps) / 448
    return to_fp8(groups / scale[..., None]).flatten(1), scale


def inputs(T=3, N=128, GROUP=128, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), GROUP, 1e-10
