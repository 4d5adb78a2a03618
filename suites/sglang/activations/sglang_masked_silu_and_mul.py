"""SwiGLU on the rows that each expert has received."""

import torch
import torch.nn.functional as F
from _batches import ints
from sglang.kernels.ops.moe.ep_moe_kernels import silu_and_mul_masked_fwd


def kernel(x, out, counts):
    silu_and_mul_masked_fwd(x, out, counts)


def reference(x, out, counts):
    for expert, count in enumerate(counts.tolist()):
        gate, up = x[expert, :count].chunk(2, -1)
        out[expert, :count] = F.silu(gate) * up


def inputs(E=3, ROWS=3, D=136):
    x, out = (torch.randn(E, ROWS, n, dtype=torch.bfloat16) for n in (2 * D, D))
    return x, out, ints([ROWS, 0, 1, 2][:E])
