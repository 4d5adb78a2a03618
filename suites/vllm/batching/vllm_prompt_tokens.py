"""The scheduled tokens of requests that are still in their prompts, and the tokens after them."""

import torch
import torch.nn.functional as F
from _batches import ints, offsets, spans
from vllm.v1.worker.gpu.input_batch import prepare_prefill_inputs


def kernel(inputs, following, requests, starts, tokens, prompts, computed):
    prepare_prefill_inputs(inputs, following, requests, starts, tokens, prompts, computed)


def reference(inputs, following, requests, starts, tokens, prompts, computed):
    for request, span in zip(requests.tolist(), spans(starts), strict=True):
        rest = tokens[request, int(computed[request]) : int(prompts[request])]
        if len(rest):
            count = span.stop - span.start
            inputs[span] = rest[:count]
            following[:, request] = F.pad(rest, (0, len(following)))[count : count + len(following)]


def inputs(LONGEST=5, LOOKAHEAD=3):
    tokens = torch.arange(3 * (LONGEST + 4), dtype=torch.int32).view(3, -1)
    stale = ints([-1] * (LONGEST + 3)), ints([[-1] * 3] * LOOKAHEAD)
    return (
        *stale,
        torch.tensor([2, 0, 1]),
        offsets([1, LONGEST, 2]),
        tokens,
        ints([LONGEST + 4, 2, 3]),
        ints([2, 0, 4]),
    )
