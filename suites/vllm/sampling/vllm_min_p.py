"""Min-p sampling drops each token that is less likely than a share of the likeliest."""

import math

import torch
from vllm.v1.worker.gpu.sample.min_p import apply_min_p


def kernel(logits, requests, shares):
    apply_min_p(logits, requests, shares)


def reference(logits, requests, shares):
    log_ratio = logits - logits.amax(-1, keepdim=True)
    logits.masked_fill_(log_ratio < shares.log()[requests, None], -math.inf)


def inputs(T=3, V=12):
    return torch.randn(T, V), 1 - torch.arange(T) % 2, torch.tensor([0.0, 0.125])
