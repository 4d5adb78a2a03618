"""The experts' clamped SwiGLU. Rows that are padding, or routed to another rank, must stay."""

import torch
import torch.nn.functional as F
from _routing import local_experts
from vllm.model_executor.layers.fused_moe.utils import swiglu_limit_func


def kernel(out, x, limit, ids, local):
    swiglu_limit_func(out, x, limit, ids, local)


def reference(out, x, limit, ids, local):
    gate, up = x.chunk(2, -1)
    if limit:
        gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
    routed = ids >= 0 if local is None else (ids >= 0) & (local[ids] >= 0)
    out.copy_(torch.where(routed[:, None], F.silu(gate) * up, out))


def inputs(T=4, D=24, LIMIT=7.0, PARALLEL=True):
    ids = torch.arange(T, dtype=torch.int32) % 4 - 1
    return (
        torch.randn(T, D),
        torch.randn(T, 2 * D),
        LIMIT,
        ids,
        local_experts(3) if PARALLEL else None,
    )
