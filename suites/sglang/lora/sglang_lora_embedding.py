"""Each token's column of its adapter's A, padded with zeros, by the kernel of each backend.

The last ADDED tokens are not in the base vocabulary, and each adapter has its own rows for them.
"""

import torch
from _adapters import adapter_batch, segments
from sglang.kernels.ops.lora.dense.chunked_embedding_lora_a import chunked_embedding_lora_a_forward
from sglang.kernels.ops.lora.dense.embedding_lora_a import (
    embedding_lora_a_fwd,
    embedding_lora_a_tokens_fwd,
)


def kernel(tokens, weights, added, batch, backend):
    vocabulary = weights.shape[-1]
    if backend == "tokens":
        adapters = torch.full_like(tokens, -1)
        for rows, adapter, _ in segments(batch):
            adapters[rows] = adapter
        return embedding_lora_a_tokens_fwd(
            tokens, weights, adapters, batch.lora_ranks, vocabulary, added
        )
    if backend == "chunked":
        return chunked_embedding_lora_a_forward(tokens, weights, batch, vocabulary)
    return embedding_lora_a_fwd(tokens, weights, batch, vocabulary, added)


def reference(tokens, weights, added, batch, backend):
    table = weights.mT if added is None else torch.cat([weights.mT, added], 1)
    out = weights.new_zeros(len(tokens), weights.shape[1])
    for rows, adapter, rank in segments(batch):
        out[rows, :rank] = table[adapter, tokens[rows], :rank]
    return out


def inputs(RANK=130, BACKEND="segments", ADDED=0):
    batch = adapter_batch(2, RANK, shuffled=BACKEND != "segments")
    added = torch.randn(3, ADDED, RANK) if ADDED else None
    return torch.randperm(7)[:5], torch.randn(3, RANK, 7 - ADDED), added, batch, BACKEND
