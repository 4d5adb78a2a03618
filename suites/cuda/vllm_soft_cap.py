"""vLLM's scaling and soft cap of logits, into fp32."""

import torch
from _meanings import soft_cap


def kernel(logits, multiplier, cap):
    out = torch.empty_like(logits, dtype=torch.float32)
    torch.ops._C.muse_spark_mul_tanh_soft_cap(out, logits, multiplier, cap)
    return out


def reference(logits, multiplier, cap):
    return soft_cap(logits.float() * multiplier, cap)


def inputs(T=2, V=518, dtype=torch.bfloat16):
    return torch.randn(T, V, dtype=dtype), 0.25, 30.0
