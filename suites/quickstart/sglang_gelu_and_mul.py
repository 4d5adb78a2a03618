"""SGLang's gated GELU."""

import torch
from sglang.kernels.ops.activation.gelu_and_mul_triton import gelu_and_mul_triton


def kernel(x):
    return gelu_and_mul_triton(x)


def reference(x):
    gate, up = x.chunk(2, dim=-1)
    return torch.nn.functional.gelu(gate) * up


def inputs(T=3, D=200, dtype=torch.bfloat16):
    return torch.randn(T, 2 * D, dtype=dtype)
