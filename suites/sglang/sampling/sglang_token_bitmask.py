"""A grammar's mask, with a bit for each token that it allows. CHOSEN masks only the odd rows."""

import math

import torch
from sglang.kernels.ops.grammar.bitmask_ops import apply_token_bitmask_inplace_triton


def kernel(logits, mask, rows):
    apply_token_bitmask_inplace_triton(logits, mask, rows)


def reference(logits, mask, rows):
    tokens = torch.arange(logits.shape[1])
    banned = mask[:, tokens // 32] >> tokens % 32 & 1 == 0
    if rows is not None:
        banned = banned & torch.tensor([[row in rows] for row in range(len(logits))])
    logits.masked_fill_(banned, -math.inf)


def inputs(T=2, V=70, CHOSEN=False):
    mask = torch.randint(-(2**31), 2**31, (T, -(-V // 32)), dtype=torch.int32)
    return torch.randn(T, V), mask, list(range(1, T, 2)) if CHOSEN else None
