"""vLLM's activations on each expert's first rows. The other rows of the output must stay."""

import torch
from _meanings import situ, swiglu_oai
from torch.nn.functional import silu

LIMIT, ALPHA, BETA, LINEAR_BETA = 7.0, 1.702, 4.0, 25.0
GATED = {
    "silu": lambda gate, up: silu(gate) * up,
    "situ": lambda gate, up: situ(gate, up, BETA, LINEAR_BETA),
    "swiglustep": lambda gate, up: silu(gate).clamp(max=LIMIT) * up.clamp(-LIMIT, LIMIT),
}


def activation(x, op):
    if op == "relu2_no_mul":
        return x.relu().square()
    if op == "swigluoai":
        return swiglu_oai(x[..., 0::2], x[..., 1::2], ALPHA, LIMIT)
    return GATED[op](*x.chunk(2, -1))


def kernel(out, x, counts, op):
    torch.ops._C.masked_moe_activation(out, x, counts, op, LIMIT, ALPHA, 0.0, BETA, LINEAR_BETA)


def reference(out, x, counts, op):
    is_real = torch.arange(x.shape[-2]) < counts[:, None]
    out.copy_(torch.where(is_real.view(*x.shape[:-1], 1), activation(x, op), out))


def inputs(OP="silu", BATCHED=True, T=3, N=10, dtype=torch.bfloat16):
    counts = torch.tensor([T - 1, 0, T] if BATCHED else [T - 1], dtype=torch.int32)
    rows = (len(counts), T) if BATCHED else (T,)
    x = torch.randn(*rows, N if OP.endswith("no_mul") else 2 * N, dtype=dtype)
    return torch.randn(*rows, N, dtype=dtype), x, counts, OP
