"""vLLM's SwiGLU with clamps. A row takes two programs, and the second has a ragged tail."""

import torch
from vllm.model_executor.layers.activation import swiglustep_and_mul_triton


def kernel(out, x, limit):
    swiglustep_and_mul_triton(out, x, limit)


def reference(out, x, limit):
    gate, up = x.chunk(2, dim=-1)
    out.copy_(torch.nn.functional.silu(gate).clamp(max=limit) * up.clamp(-limit, limit))


def inputs(T=2, D=1100, dtype=torch.bfloat16):
    return torch.empty(T, D, dtype=dtype), torch.randn(T, 2 * D, dtype=dtype), 7.0
