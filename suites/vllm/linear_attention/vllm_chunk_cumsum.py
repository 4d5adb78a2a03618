"""The running sum of the gates within each chunk of packed sequences, for a head or a feature."""

import torch
from _batches import chunks, offsets
from vllm.third_party.flash_linear_attention.ops.cumsum import chunk_local_cumsum


def kernel(gates, size, starts):
    return chunk_local_cumsum(gates[None], size, cu_seqlens=starts)[0]


def reference(gates, size, starts):
    return torch.cat([gates[chunk].cumsum(0) for chunk in chunks(starts, size)])


def inputs(H=2, FEATURES=0, CHUNK=16):
    shape = (CHUNK + 5, H, FEATURES) if FEATURES else (CHUNK + 5, H)
    return torch.randn(shape), CHUNK, offsets([3, CHUNK + 2])
