"""The copy of each token to the rows of its local experts, for CUTLASS or after DeepEP."""

import torch
from _routes import choices, sorted_rows
from sglang.kernels.ops.moe.ep_moe_kernels import (
    deepep_permute_triton_kernel,
    pre_reorder_for_cutlass_moe,
)

from lark_verify import floats


def kernel(x, out, rows, ids, experts, backend, scale):
    (T, top), N = ids.shape, x.shape[1]
    if backend == "cutlass":
        pre_reorder_for_cutlass_moe(x, out, rows, ids, scale, experts, top, T, N)
    else:
        deepep_permute_triton_kernel[(T,)](x, out, rows, ids, None, top, N, BLOCK_SIZE=512)


def reference(x, out, rows, ids, experts, backend, scale):
    x = x if scale is None else x / scale
    out[rows[ids >= 0]] = x[:, None].expand(-1, ids.shape[1], -1)[ids >= 0]


def inputs(T=3, TOP=2, E=4, N=520, BACKEND="cutlass", SCALED=False):
    ids, scale = choices(T, TOP, E), floats(1, low=1e-6) if SCALED else None
    return torch.randn(T, N), torch.randn(T * TOP, N), sorted_rows(ids), ids, E, BACKEND, scale
