"""A decoding request's last token and drafts become its inputs. A prompt's inputs must stay."""

import torch
from _batches import ints, offsets, spans
from vllm.v1.worker.gpu.input_batch import combine_sampled_and_draft_tokens


def kernel(inputs, requests, last, starts, lengths, prompts, drafts, logit_starts):
    return combine_sampled_and_draft_tokens(
        inputs,
        requests,
        last,
        starts,
        lengths,
        prompts,
        drafts,
        logit_starts,
        int(logit_starts[-1]),
    )


def reference(inputs, requests, last, starts, lengths, prompts, drafts, logit_starts):
    scored = []
    for request, span, length, count in zip(
        requests.tolist(), spans(starts), lengths, logit_starts.diff().tolist(), strict=True
    ):
        scored += range(span.stop - count, span.stop)
        if length > prompts[request]:
            inputs[span] = torch.cat([last[request], drafts[request, : count - 1]])
    return torch.tensor(scored)


def inputs(DRAFTS=2):
    last, drafts = torch.arange(3)[:, None] + 50, torch.arange(3 * DRAFTS).view(3, -1) + 70
    batch = offsets([1 + DRAFTS, 4, 1]), ints([20, 4, 7]), ints([9, 6, 5])
    return (
        torch.arange(6 + DRAFTS).int(),
        torch.tensor([2, 0, 1]),
        last,
        *batch,
        drafts,
        offsets([1 + DRAFTS, 1, 1]),
    )
