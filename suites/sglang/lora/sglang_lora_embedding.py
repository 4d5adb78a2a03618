"""Each token's column of its adapter's A, padded with zeros, by the kernel of each backend."""

import torch
from _adapters import adapter_batch, segments
from sglang.kernels.ops.lora.dense.chunked_embedding_lora_a import chunked_embedding_lora_a_forward
from sglang.kernels.ops.lora.dense.embedding_lora_a import (
    embedding_lora_a_fwd,
    embedding_lora_a_tokens_fwd,
)


def kernel(tokens, weights, batch, backend):
    vocabulary = weights.shape[-1]
    if backend == "tokens":
        adapters = torch.full_like(tokens, -1)
        for rows, adapter, _ in segments(batch):
            adapters[rows] = adapter
        return embedding_lora_a_tokens_fwd(tokens, weights, adapters, batch.lora_ranks, vocabulary)
    lookup = chunked_embedding_lora_a_forward if backend == "chunked" else embedding_lora_a_fwd
    return lookup(tokens, weights, batch, vocabulary)


def reference(tokens, weights, batch, backend):
    out = weights.new_zeros(len(tokens), weights.shape[1])
    for rows, adapter, rank in segments(batch):
        out[rows, :rank] = weights[adapter, :rank].T[tokens[rows]]
    return out


def inputs(RANK=130, BACKEND="segments"):
    batch = adapter_batch(2, RANK, shuffled=BACKEND != "segments")
    return torch.randperm(7)[:5], torch.randn(3, RANK, 7), batch, BACKEND
