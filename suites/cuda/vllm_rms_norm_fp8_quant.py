"""vLLM's RMSNorm into fp8 with a given scale, after an optional residual add in place."""

import torch
from _meanings import FP8, rms_norm, to_fp8

from lark_verify import floats


def kernel(x, residual, weight, scale, eps):
    out = torch.empty_like(x, dtype=FP8)
    if residual is None:
        torch.ops._C.rms_norm_static_fp8_quant(out, x, weight, scale, eps)
    else:
        torch.ops._C.fused_add_rms_norm_static_fp8_quant(out, x, residual, weight, scale, eps)
    return out


def reference(x, residual, weight, scale, eps):
    x = x if residual is None else residual.add_(x)
    return to_fp8(rms_norm(x, weight, eps) / scale)


def inputs(T=2, N=72, RESIDUAL=False, dtype=torch.bfloat16):
    x, residual = (torch.randn(T, N, dtype=dtype) for _ in range(2))
    weight, scale = torch.randn(N, dtype=dtype), floats(1, low=1e-3, high=1e3)
    return x, residual if RESIDUAL else None, weight, scale, 1e-6
