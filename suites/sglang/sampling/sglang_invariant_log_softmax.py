"""The log-softmax of deterministic inference."""

import torch
from sglang.srt.batch_invariant_ops.batch_invariant_ops import log_softmax


def kernel(logits):
    return log_softmax(logits)


def reference(logits):
    return logits.log_softmax(-1)


def inputs(T=2, V=40):
    return torch.randn(T, V)
