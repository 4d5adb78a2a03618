"""DeepSeek V4's mixing of a sublayer's output into four residual streams, and their next norm."""

import torch
from _meanings import rms_norm
from vllm.model_executor.kernels.mhc.triton import mhc_post_collapse_rms_norm_triton


def kernel(streams, x, post, mix, pre, weight, eps):
    return mhc_post_collapse_rms_norm_triton(streams, x, post, mix, pre, weight, eps)


def reference(streams, x, post, mix, pre, weight, eps):
    mixed = post * x[:, None] + mix.mT @ streams.float()
    collapsed = torch.einsum("ts,tsn->tn", pre, mixed)
    return mixed.to(x.dtype), rms_norm(collapsed, weight, eps).to(x.dtype)


def inputs(T=2, N=12, dtype=torch.bfloat16):
    gates = torch.randn(T, 4, 1), torch.randn(T, 4, 4), torch.randn(T, 4)
    return (
        torch.randn(T, 4, N, dtype=dtype),
        torch.randn(T, N, dtype=dtype),
        *gates,
        torch.randn(N, dtype=dtype),
        1e-6,
    )
