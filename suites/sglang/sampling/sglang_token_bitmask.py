"""A grammar's mask, with one bit for each token that it allows."""

import math

import torch
from sglang.kernels.ops.grammar.bitmask_ops import apply_token_bitmask_inplace_triton


def kernel(logits, mask):
    apply_token_bitmask_inplace_triton(logits, mask)


def reference(logits, mask):
    tokens = torch.arange(logits.shape[1])
    logits.masked_fill_(mask[:, tokens // 32] >> tokens % 32 & 1 == 0, -math.inf)


def inputs(T=2, V=70):
    return torch.randn(T, V), torch.randint(-(2**31), 2**31, (T, -(-V // 32)), dtype=torch.int32)
