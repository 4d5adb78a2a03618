"""The target's verdict on draft tokens. It draws random numbers, so this is safety alone."""

import torch
from _batches import ints, offsets
from vllm.v1.worker.gpu.spec_decode.rejection_sampler_utils import rejection_sample


def kernel(logits, drafts, temperature):
    steps, request = torch.arange(len(logits)), torch.tensor([0])
    rows = steps, request, request.repeat(len(logits)), steps.int()
    rejection_sample(
        logits,
        None,
        drafts,
        offsets([len(logits)]),
        *rows,
        temperature,
        torch.tensor([7]),
        len(logits) - 1,
    )


def inputs(V=8, TEMPERATURE=0.0):
    return torch.randn(3, V), ints([1, 5, 2]), torch.tensor([TEMPERATURE])
