"""A draft step's token is recorded. Unless it is the last, it becomes the next step's input."""

from types import SimpleNamespace

import torch
from _batches import ints
from vllm.v1.worker.gpu.spec_decode.target_dependent_ar.speculator import update_draft_inputs


def kernel(tokens, step, hidden, drafts, next_hidden, buffers, sources, limit):
    update_draft_inputs(
        tokens,
        step,
        hidden,
        drafts,
        next_hidden,
        buffers,
        sources,
        len(tokens),
        limit,
        drafts.shape[1],
    )


def reference(tokens, step, hidden, drafts, next_hidden, buffers, sources, limit):
    drafts[:, int(step)] = tokens
    if step < drafts.shape[1] - 1:
        buffers.input_ids.copy_(tokens)
        next_hidden.copy_(hidden)
        sources += 1
        buffers.positions.copy_((buffers.positions + 1).minimum(limit - 1))
        buffers.seq_lens.copy_((buffers.seq_lens + 1).minimum(limit))


def inputs(N=24, STEP=1):
    buffers = SimpleNamespace(
        input_ids=ints([1, 2]), positions=torch.tensor([4, 15]), seq_lens=ints([5, 16])
    )
    state = torch.randn(2, N), torch.zeros(2, 3, dtype=torch.int64), torch.randn(2, N)
    return (
        torch.tensor([8, 9]),
        torch.tensor(STEP),
        *state,
        buffers,
        torch.tensor([4, 15]),
        ints([16]),
    )
