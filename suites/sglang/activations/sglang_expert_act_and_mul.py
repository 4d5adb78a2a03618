"""The gated activation between an expert's two products. It has a row for each token and choice."""

import torch
import torch.nn.functional as F
from sglang.kernels.ops.moe.fused_moe_triton_kernels import act_and_mul_triton


def kernel(x, out, experts, activation, limit):
    act_and_mul_triton(x, out, {}, experts, activation=activation, swiglu_limit=limit)


def reference(x, out, experts, activation, limit):
    gate, up = x.chunk(2, -1)
    if limit:
        gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
    y = up * (F.silu(gate) if activation == "silu" else F.gelu(gate, approximate="tanh"))
    out.copy_(y if experts is None else torch.where(experts.view(-1, 1) >= 0, y, out))


def inputs(T=2, TOP=2, D=520, ACTIVATION="silu", LIMIT=0.0, REMOTE=False):
    x, out = (torch.randn(T * TOP, n, dtype=torch.bfloat16) for n in (2 * D, D))
    experts = torch.arange(T * TOP, dtype=torch.int32).view(T, TOP) % 3 - 1 if REMOTE else None
    return x, out, experts, ACTIVATION, LIMIT or None
