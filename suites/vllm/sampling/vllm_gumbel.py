"""Sampling by Gumbel noise. The noise is a hash with no other meaning, so this is safety alone."""

import torch
from vllm.v1.worker.gpu.sample.gumbel import gumbel_sample


def kernel(logits, requests, temperatures, seeds, positions):
    return gumbel_sample(logits, requests, temperatures, seeds, positions, True, False)


def inputs(T=2, V=40):
    return (
        torch.randn(T, V),
        torch.arange(T) % 2,
        torch.tensor([0.0, 0.75]),
        torch.tensor([7, 11]),
        torch.arange(T),
    )
