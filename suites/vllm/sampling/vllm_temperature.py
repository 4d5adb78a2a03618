"""Logits over their request's temperature. At 0 a request is greedy, and its logits must stay."""

import torch
from vllm.v1.worker.gpu.sample.gumbel import apply_temperature


def kernel(logits, requests, temperatures):
    apply_temperature(logits, requests, temperatures)


def reference(logits, requests, temperatures):
    logits /= torch.where(temperatures == 0, 1, temperatures)[requests, None]


def inputs(T=4, V=40):
    return torch.randn(T, V), 2 - torch.arange(T) % 3, torch.tensor([0.0, 1.0, 0.75])
