"""The copy of each token to the rows of its local experts, for CUTLASS or after DeepEP."""

import torch
from _routes import choices, sorted_rows
from sglang.kernels.ops.moe.ep_moe_kernels import (
    deepep_permute_triton_kernel,
    pre_reorder_for_cutlass_moe,
)


def kernel(x, out, rows, ids, experts, backend):
    (T, top), N = ids.shape, x.shape[1]
    if backend == "cutlass":
        pre_reorder_for_cutlass_moe(x, out, rows, ids, None, experts, top, T, N)
    else:
        deepep_permute_triton_kernel[(T,)](x, out, rows, ids, None, top, N, BLOCK_SIZE=512)


def reference(x, out, rows, ids, experts, backend):
    out[rows[ids >= 0]] = x[:, None].expand(-1, ids.shape[1], -1)[ids >= 0]


def inputs(T=3, TOP=2, E=4, N=520, BACKEND="cutlass"):
    ids = choices(T, TOP, E)
    return torch.randn(T, N), torch.randn(T * TOP, N), sorted_rows(ids), ids, E, BACKEND
