"""The token after each scheduled one, whose log-probability the prompt reports."""

import torch
from _batches import ints, offsets
from vllm.v1.worker.gpu.sample.prompt_logprob import get_prompt_logprobs_token_ids


def kernel(starts, requests, computed, tokens):
    return get_prompt_logprobs_token_ids(int(starts[-1]), starts, requests, computed, tokens)


def reference(starts, requests, computed, tokens):
    pairs = zip(requests.tolist(), starts.diff().tolist(), strict=True)
    return torch.cat([tokens[r, int(computed[r]) + 1 :][:count] for r, count in pairs]).long()


def inputs(LONGEST=5):
    tokens = torch.arange(3 * (LONGEST + 4), dtype=torch.int32).view(3, -1)
    return offsets([1, LONGEST]), torch.tensor([2, 0]), ints([2, 0, 4]), tokens
