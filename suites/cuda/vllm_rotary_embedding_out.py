"""vLLM's RoPE into new tensors, from the queries and keys of a fused projection."""

import torch
from _meanings import rope


def kernel(positions, q, k, cos_sin, neox):
    q_out, k_out = q.new_empty(q.shape), k.new_empty(k.shape)
    torch.ops._C.rotary_embedding_out(positions, q, k, q_out, k_out, q.shape[-1], cos_sin, neox)
    return q_out, k_out


def reference(positions, q, k, cos_sin, neox):
    return rope(q, cos_sin[positions], neox), rope(k, cos_sin[positions], neox)


def inputs(T=2, Q=3, KV=1, D=32, ROTARY=16, POSITIONS=8, NEOX=True, dtype=torch.bfloat16):
    q, k, _ = torch.randn(T, Q + 2 * KV, D, dtype=dtype).split((Q, KV, KV), 1)
    return torch.randperm(POSITIONS)[:T], q, k, torch.randn(POSITIONS, ROTARY, dtype=dtype), NEOX
