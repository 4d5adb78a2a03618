"""The input token and position of each row of logits. Drafts that follow a prompt token are -1."""

import torch
from _batches import ints
from vllm.v1.worker.gpu.spec_decode.rejection_sampler import gather_draft_sampled


def kernel(tokens, positions, rows, requests, steps, prompts):
    return gather_draft_sampled(tokens, positions, rows, requests, steps, prompts)


def reference(tokens, positions, rows, requests, steps, prompts):
    placeholder = (steps > 0) & (positions[rows - steps] < prompts[requests])
    return tokens[rows].masked_fill(placeholder, -1), positions[rows]


def inputs(PROMPT=6):
    batch = torch.arange(7).int() + 30, torch.tensor([9, 10, 11, 2, 3, 4, 5])
    rows = torch.tensor([0, 1, 2, 5, 6]), torch.tensor([1, 1, 1, 0, 0]), ints([0, 1, 2, 0, 1])
    return *batch, *rows, ints([5, PROMPT])
