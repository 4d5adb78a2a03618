"""The squared ReLU, in place, on the rows that each expert has received."""

import torch
from _batches import ints
from sglang.kernels.ops.moe.ep_moe_kernels import relu2_masked_fwd_


def kernel(x, counts):
    relu2_masked_fwd_(x, counts)


def reference(x, counts):
    for rows, count in zip(x, counts.tolist(), strict=True):
        rows[:count] = rows[:count].relu().square()


def inputs(ROWS=3, D=136):
    return torch.randn(3, ROWS, D, dtype=torch.bfloat16), ints([ROWS, 0, 1])
