"""MiniMax's RMSNorm across all query heads and all key heads, on one GPU."""

from unittest import mock

import torch
from _meanings import rms_norm
from vllm.model_executor.layers.minimax_rms_norm import rms_norm_tp


def kernel(qkv, q_weight, k_weight, eps):
    # The all-reduce between its two kernels changes nothing on one GPU, but needs a process group.
    with mock.patch.object(rms_norm_tp, "_all_reduce_variance", lambda variance: variance):
        return rms_norm_tp._minimax_qk_norm_tp_fallback(
            qkv, q_weight, k_weight, len(q_weight), len(k_weight), 0, 1, eps
        )


def reference(qkv, q_weight, k_weight, eps):
    q, k, _ = qkv.split([len(q_weight), len(k_weight), len(k_weight)], -1)
    return rms_norm(q, q_weight, eps), rms_norm(k, k_weight, eps)


def inputs(T=2, Q=1056, K=96):
    return torch.randn(T, Q + 2 * K), torch.randn(Q), torch.randn(K), 1e-6
