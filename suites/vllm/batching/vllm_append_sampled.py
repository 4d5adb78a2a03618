"""The accepted tokens join their request's history and counts. A request of -1 has ended."""

import torch
from _batches import ints, offsets
from vllm.v1.worker.gpu.input_batch import post_update


def kernel(requests, computed, last, counts, sampled, accepted, rejected, starts, tokens, lengths):
    post_update(
        requests, computed, last, counts, sampled, accepted, rejected, starts, tokens, lengths
    )


def reference(
    requests, computed, last, counts, sampled, accepted, rejected, starts, tokens, lengths
):
    for i, (request, length) in enumerate((r, int(lengths[r])) for r in requests.tolist()):
        if request >= 0:
            computed[request] += starts[i + 1] - starts[i] - rejected[i]
            for step, token in enumerate(sampled[i, : int(accepted[i])].tolist()):
                tokens[request, length + step] = last[request] = token
                lengths[request] += 1
                if counts is not None:
                    counts[request, token] += 1


def inputs(COUNTS=True):
    counts = torch.ones(3, 6, dtype=torch.int32) if COUNTS else None
    state = ints([2, 0, 3]), torch.zeros(3, 1, dtype=torch.int64), counts
    step = (
        torch.tensor([[5, 5, 1], [2, 0, 0], [3, 0, 0]]),
        ints([2, 1, 0]),
        ints([1, 0, 0]),
        offsets([3, 1, 2]),
    )
    return (
        torch.tensor([2, -1, 0]),
        *state,
        *step,
        torch.zeros(3, 8, dtype=torch.int32),
        ints([7, 1, 4]),
    )
