"""The sampled token's log-probability, and its rank: how many tokens are at least as likely."""

import torch
from vllm.v1.worker.gpu.sample.logprob import compute_topk_scores


def kernel(logits, sampled):
    scores = compute_topk_scores(logits, 0, sampled)
    return scores.logprobs, scores.selected_token_ranks


def reference(logits, sampled):
    chosen = sampled[:, None]
    return logits.log_softmax(-1).gather(1, chosen), (logits >= logits.gather(1, chosen)).sum(-1)


def inputs(T=2, V=12):
    return torch.randn(T, V), V - 1 - torch.arange(T) % V
