"""Mamba 2's whole prefill, in five autotuned kernels, against its recurrence."""

import torch
from _batches import ints, offsets
from _recurrences import selective_scan
from vllm.model_executor.layers.mamba.ops.ssd_combined import mamba_chunk_scan_combined_varlen

from lark_verify import floats


def kernel(x, dt, A, B, C, size):
    out, T = torch.empty_like(x), len(x)
    chunks = offsets([T]), offsets([size, T - size]), ints([1]), ints([0, 0])
    return out, mamba_chunk_scan_combined_varlen(x, dt, A, B, C, size, *chunks, out)


def reference(x, dt, A, B, C, size):
    y, states = selective_scan(0, x, dt[..., None], A[:, None, None], B, C)
    return y, states[-1:]


def inputs(H=2, D=2, N=2, CHUNK=4):
    T = CHUNK + 2
    return (
        torch.randn(T, H, D),
        floats((T, H), low=0),
        floats(H, high=0),
        torch.randn(T, 1, N),
        torch.randn(T, 1, N),
        CHUNK,
    )
