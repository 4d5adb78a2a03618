"""Structured output bans each token whose bit is clear. The launch is StructuredOutputsWorker's."""

import math

import torch
from vllm.v1.worker.gpu.structured_outputs import _apply_grammar_bitmask_kernel


def kernel(logits, starts, slots, bitmask, rows):
    V = logits.shape[1]
    _apply_grammar_bitmask_kernel[len(bitmask), -(-V // 8192)](
        logits, logits.stride(0), slots, starts, bitmask, bitmask.stride(0), V, MASK_STRIDE=rows
    )


def reference(logits, starts, slots, bitmask, rows):
    vocabulary = torch.arange(logits.shape[1])
    allowed = bitmask[:, vocabulary // 32] >> vocabulary % 32 & 1
    logits[-rows:].masked_fill_(allowed == 0, -math.inf)


def inputs(REQUESTS=2, ROWS=2, V=40):
    # Only the last request has a grammar.
    starts = torch.arange(REQUESTS + 1, dtype=torch.int32) * ROWS
    slots = (REQUESTS - 1) * ROWS + torch.arange(ROWS, dtype=torch.int32)
    bitmask = torch.randint(-(2**31), 2**31, (ROWS, -(-V // 32)), dtype=torch.int32)
    return torch.randn(REQUESTS * ROWS, V), starts, slots, bitmask, ROWS
