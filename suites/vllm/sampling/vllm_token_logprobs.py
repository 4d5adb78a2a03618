"""The log-probabilities of some tokens of each row."""

import torch
from vllm.v1.worker.gpu.sample.logprob import compute_token_logprobs


def kernel(logits, tokens):
    return compute_token_logprobs(logits, tokens)


def reference(logits, tokens):
    return logits.log_softmax(-1).gather(1, tokens)


def inputs(T=2, V=1030, K=3):
    return torch.randn(T, V), V - 1 - torch.arange(T * K).view(T, K) % V
