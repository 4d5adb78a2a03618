"""Each request's biases for some tokens, added to all its rows of logits."""

import torch
from sglang.kernels.ops.sampling.logit_bias import add_logit_bias


def kernel(logits, requests, tokens, biases, rows):
    add_logit_bias(logits, requests, tokens, biases, rows)


def reference(logits, requests, tokens, biases, rows):
    logits.unflatten(0, (-1, rows))[requests, :, tokens] += biases[:, None]


def inputs(ROWS=2, V=9, TRANSPOSED=False):
    requests, tokens = torch.tensor([[0, 2, 2], [4, 4, V - 1]])
    logits = torch.randn(V, 3 * ROWS).T if TRANSPOSED else torch.randn(3 * ROWS, V)
    return logits, requests, tokens, torch.randn(3), ROWS
