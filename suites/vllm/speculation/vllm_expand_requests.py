"""For each row of logits, its request and its place among that request's rows."""

import torch
from _batches import offsets
from vllm.v1.worker.gpu.input_batch import expand_idx_mapping


def kernel(requests, starts):
    return expand_idx_mapping(requests, int(starts[-1]), starts, max(starts.diff().tolist()))


def reference(requests, starts):
    rows = [
        (request, step)
        for request, count in zip(requests.tolist(), starts.diff().tolist(), strict=True)
        for step in range(count)
    ]
    owners, steps = torch.tensor(rows).T
    return owners, steps.int()


def inputs(DRAFTS=2):
    return torch.tensor([4, 0, 2]), offsets([1 + DRAFTS, 1, 2])
