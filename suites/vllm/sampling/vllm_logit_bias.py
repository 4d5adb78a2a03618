"""A request's allowed tokens, then its biases, and then its ban on stopping too early."""

import math

import torch
import torch.nn.functional as F
from _batches import ints
from vllm.v1.worker.gpu.sample.logit_bias import apply_logit_bias


def kernel(logits, allowed, biased, biases, stops):
    def listed(values):  # as in LogitBiasState, whose rows hold 1024 entries
        return ints([len(values)]), F.pad(values, (0, 1024 - len(values)))[None]

    request, position, least_length = torch.tensor([0]), torch.tensor([4]), ints([10])
    stop_count, stop_row = listed(stops)
    apply_logit_bias(
        logits,
        request,
        position,
        *listed(allowed),
        *listed(biased),
        listed(biases)[1],
        least_length,
        stop_count,
        ints([0]),
        stop_row,
    )


def reference(logits, allowed, biased, biases, stops):
    if len(allowed):
        logits[:, ~torch.isin(torch.arange(logits.shape[1]), allowed)] = -math.inf
    logits[:, biased.long()] += biases
    logits[:, stops.long()] = -math.inf


def inputs(V=320, ALLOWED=0, BIASED=300, STOPS=0):
    allowed = V - 1 - torch.arange(ALLOWED, dtype=torch.int32)
    biased = V - BIASED + torch.arange(BIASED, dtype=torch.int32)
    stops = V - 1 - torch.arange(STOPS, dtype=torch.int32)
    return torch.randn(1, V), allowed, biased, torch.randn(BIASED), stops
