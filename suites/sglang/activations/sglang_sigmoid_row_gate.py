"""One sigmoid gate for each row."""

import torch
from sglang.kernels.ops.elementwise.elementwise import sigmoid_gate_mul_broadcast


def kernel(x, gate):
    return sigmoid_gate_mul_broadcast(x, gate)


def reference(x, gate):
    return x * gate.sigmoid()


def inputs(T=2, N=200):
    return torch.randn(T, N, dtype=torch.bfloat16), torch.randn(T, 1, dtype=torch.bfloat16)
