"""Global expert ids as this rank's. Padding and the experts of other ranks become -1."""

import torch
from _routing import local_experts, routes
from vllm.model_executor.layers.fused_moe.utils import remap_topk_to_local


def kernel(ids, local, dtype):
    return remap_topk_to_local(ids, local, out_dtype=dtype)


def reference(ids, local, dtype):
    return local[ids].masked_fill(ids < 0, -1).to(dtype)


def inputs(T=7, E=5, dtype=torch.int64):
    return routes(T, 3, E + 1) - 1, local_experts(E), dtype
