"""The scaled, weighted sum of each token's rows from its local experts, in each backend."""

import torch
from _routes import choices, combine, sorted_rows
from sglang.kernels.ops.moe import ep_moe_kernels as kernels


def kernel(x, rows, ids, weights, experts, scale, backend):
    (T, top), N = ids.shape, x.shape[1]
    out = x.new_empty(T, N)
    tensors = x, out, rows, ids, weights
    if backend == "cutlass":
        kernels.post_reorder_for_cutlass_moe(*tensors, experts, top, T, N, scale)
    elif backend == "deepgemm":
        kernels.post_reorder_deepgemm(*tensors, top, T, N, scale)
    elif backend == "deepep":
        kernels.deepep_post_reorder_triton_kernel[(T,)](*tensors, top, N, scale, BLOCK_SIZE=512)
    else:
        kernels.ep_gather(x, ids, weights, rows, out, scale)
    return out


def reference(x, rows, ids, weights, experts, scale, backend):
    return combine(x[rows], ids, weights) * scale


def inputs(T=3, TOP=2, E=4, N=256, SCALE=2.5, BACKEND="cutlass"):
    ids = choices(T, TOP, E)
    return torch.randn(T * TOP, N), sorted_rows(ids), ids, torch.randn(T, TOP), E, SCALE, BACKEND
