"""Each row's largest logit, and its log-sum-exp less that."""

import torch
from sglang.srt.layers.logsumexp import row_logsumexp


def kernel(logits):
    return row_logsumexp(logits)


def reference(logits):
    return logits.amax(-1), logits.logsumexp(-1) - logits.amax(-1)


def inputs(T=2, V=40, TRANSPOSED=False):
    return torch.randn(V, T).T if TRANSPOSED else torch.randn(T, V)
