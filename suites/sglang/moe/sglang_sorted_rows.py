"""The row of each choice once the local ones are sorted by expert."""

from _routes import choices, sorted_rows
from sglang.kernels.ops.moe.ep_moe_kernels import cutlass_w4_run_moe_ep_preproess


def kernel(ids):
    return cutlass_w4_run_moe_ep_preproess(ids).view(ids.shape)


reference = sorted_rows


def inputs(T=7, TOP=3, E=5):
    return choices(T, TOP, E)
