"""Gemma 3n's GeGLU, which first cuts the gate at some standard deviations above its mean."""

import torch
import torch.nn.functional as F
from vllm.kernels.triton.activation import _gelu_and_mul_sparse_triton_op


def kernel(x, deviations):
    return _gelu_and_mul_sparse_triton_op(x, deviations)


def reference(x, deviations):
    gate, up = x.chunk(2, -1)
    cutoff = gate.mean(-1, keepdim=True) + deviations * gate.std(-1, correction=0, keepdim=True)
    return F.gelu(F.relu(gate - cutoff), approximate="tanh") * up


def inputs(T=2, D=12):
    return torch.randn(T, 2 * D, dtype=torch.bfloat16), 1.645
