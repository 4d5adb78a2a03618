"""The sums of gates from the start of each chunk. With FEATURES, each head has several gates."""

import torch
from _batches import chunks, offsets
from sglang.kernels.ops.attention.fla.cumsum import chunk_local_cumsum


def kernel(gates, size, starts):
    return chunk_local_cumsum(gates, size, cu_seqlens=starts)


def reference(gates, size, starts):
    return torch.cat([gates[:, chunk].cumsum(1) for chunk in chunks(starts, size)], 1)


def inputs(LONG=19, H=2, FEATURES=0):
    shape = (H, FEATURES) if FEATURES else (H,)
    return torch.randn(1, LONG + 2, *shape), 16, offsets([LONG, 2])
