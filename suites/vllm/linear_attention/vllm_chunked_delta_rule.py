"""The gated delta net's whole prefill, in six autotuned kernels, against its recurrence."""

import torch
from _recurrences import gated_delta_rule
from vllm.third_party.flash_linear_attention.ops.chunk import chunk_gated_delta_rule


def kernel(q, k, v, log_decay, beta, scale, state):
    tokens = (x[None] for x in (q, k, v, log_decay, beta))
    out, final = chunk_gated_delta_rule(*tokens, scale, state[None], output_final_state=True)
    return out[0], final[0]


def reference(q, k, v, log_decay, beta, scale, state):
    out, states = gated_delta_rule(state, q * scale, k, v, log_decay[..., None], beta)
    return out.to(q.dtype), states[-1]


def inputs(T=3, H=1, D=2):
    qkv = (torch.randn(T, H, D, dtype=torch.bfloat16) for _ in range(3))
    return *qkv, torch.randn(T, H), torch.randn(T, H), 0.5, torch.randn(H, D, D)
