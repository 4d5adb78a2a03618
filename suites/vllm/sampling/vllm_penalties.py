"""Repetition, frequency and presence penalties. A row's earlier draft tokens count as output."""

import torch
from _batches import ints
from vllm.v1.worker.gpu.sample.penalties import apply_penalties


def kernel(logits, requests, tokens, steps, penalties, in_prompt, counts):
    apply_penalties(logits, requests, tokens, steps, *penalties, in_prompt, counts)


def reference(logits, requests, tokens, steps, penalties, in_prompt, counts):
    vocabulary = torch.arange(logits.shape[1])
    for row, (request, step) in enumerate(zip(requests.tolist(), steps.tolist(), strict=True)):
        repetition, frequency, presence = penalties[:, request]
        count = counts[request] + (tokens[row - step + 1 : row + 1, None] == vocabulary).sum(0)
        prompted = in_prompt[request, vocabulary // 32] >> vocabulary % 32 & 1
        x = logits[row]
        x = torch.where(count + prompted > 0, torch.where(x > 0, x / repetition, x * repetition), x)
        logits[row] = x - frequency * count - presence * (count > 0)


def inputs(V=40, REPETITION=1.25):
    penalties = torch.tensor([[1.0, REPETITION], [0.0, 0.5], [0.0, -0.25]])
    in_prompt = torch.randint(-(2**31), 2**31, (2, -(-V // 32)), dtype=torch.int32)
    rows = torch.tensor([1, 1, 1, 0]), ints([3, V - 1, 5, 2]), ints([0, 1, 2, 0])
    return (
        torch.randn(4, V),
        *rows,
        penalties,
        in_prompt,
        torch.randint(3, (2, V), dtype=torch.int32),
    )
