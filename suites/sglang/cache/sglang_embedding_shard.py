"""One rank's share of an embedding. Its padded rows are followed by those of added tokens."""

import torch
from sglang.kernels.ops.embeddings.vocab_parallel_embedding import vocab_parallel_embedding


def kernel(tokens, weight, own, padding, added):
    return vocab_parallel_embedding(tokens, weight, *own, padding, *added)


def reference(tokens, weight, own, padding, added):
    table = weight.new_zeros(len(tokens), weight.shape[1])
    table[slice(*own)] = weight[: own[1] - own[0]]
    table[slice(*added)] = weight[own[1] - own[0] + padding :]
    return table[tokens]


def inputs(N=24):
    return torch.randperm(12), torch.randn(6, N, dtype=torch.bfloat16), (3, 6), 1, (9, 11)
