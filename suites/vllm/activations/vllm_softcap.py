"""Beam's soft cap on logits, in place on the unpadded part of the vocabulary."""

import torch
from vllm.models.beam.nvidia.activation import beam_softcap_logits


def kernel(logits, cap):
    beam_softcap_logits(logits, cap)


def reference(logits, cap):
    logits.copy_(cap * torch.tanh(logits / cap))


def inputs(T=2, V=1030, PAD=2):
    return torch.randn(T, V + PAD)[:, :V], 30.0
