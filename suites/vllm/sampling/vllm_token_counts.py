"""For new requests, a bit for each token of the prompt, and a count of each token of the output."""

import torch
from _batches import ints
from vllm.v1.worker.gpu.sample.penalties import bincount


def kernel(requests, tokens, prompt_lengths, lengths, in_prompt, counts):
    bincount(requests, tokens, prompt_lengths, lengths, in_prompt, counts, tokens.shape[1])


def reference(requests, tokens, prompt_lengths, lengths, in_prompt, counts):
    for request in requests.tolist():
        history, prompt = (
            tokens[request, : int(lengths[request])].tolist(),
            int(prompt_lengths[request]),
        )
        bits = sum(1 << token for token in set(history[:prompt]))
        words = [bits >> 32 * word & 0xFFFFFFFF for word in range(in_prompt.shape[1])]
        in_prompt[request] = torch.tensor(words).int()
        counts[request] = ints([history[prompt:].count(token) for token in range(counts.shape[1])])


def inputs(V=40, PROMPT=9, LENGTH=20):
    tokens = torch.randint(V, (3, LENGTH), dtype=torch.int32)
    stale = (torch.ones(3, width, dtype=torch.int32) for width in (-(-V // 32), V))
    return torch.tensor([2, 0]), tokens, ints([3, 1, PROMPT]), ints([3, 2, LENGTH]), *stale
