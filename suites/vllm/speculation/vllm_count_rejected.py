"""How many drafts each request lost. One that is still in its prompt samples and loses none."""

import torch
from _batches import ints, offsets
from vllm.v1.worker.gpu.input_batch import get_num_sampled_and_rejected


def kernel(sampled, lengths, starts, requests, prompts):
    return get_num_sampled_and_rejected(sampled, lengths, starts, requests, prompts)[1]


def reference(sampled, lengths, starts, requests, prompts):
    in_prompt = lengths < prompts[requests]
    sampled.masked_fill_(in_prompt, 0)
    return (starts.diff() - sampled).masked_fill(in_prompt, 0)


def inputs(PROMPT=5):
    return (
        ints([2, 1, 1]),
        ints([20, 4, 6]),
        offsets([4, 1, 1]),
        torch.tensor([2, 0, 1]),
        ints([9, 6, PROMPT]),
    )
