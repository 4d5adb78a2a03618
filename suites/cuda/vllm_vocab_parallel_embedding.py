"""vLLM's embedding on one rank, which owns two ranges of tokens and gives zeros for the rest."""

import torch

OWN, PADDING, ADDED = range(4, 8), 2, range(13, 15)


def kernel(tokens, weight):
    out = weight.new_empty(len(tokens), weight.shape[1])
    ranges = OWN.start, OWN.stop, PADDING, ADDED.start, ADDED.stop
    torch.ops._C.vocab_parallel_embedding(out, tokens, weight, *ranges)
    return out


def reference(tokens, weight):
    table = weight.new_zeros(len(tokens), weight.shape[1])
    own, _, added = weight.split((len(OWN), PADDING, len(ADDED)))
    table[OWN.start : OWN.stop], table[ADDED.start : ADDED.stop] = own, added
    return table[tokens]


def inputs(N=24, dtype=torch.bfloat16):
    return torch.randperm(16), torch.randn(len(OWN) + PADDING + len(ADDED), N, dtype=dtype)
