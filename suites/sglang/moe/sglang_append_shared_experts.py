"""The shared experts, added to each token's choices. Rows that pad the batch get no weight."""

import torch
import torch.nn.functional as F
from _batches import ints
from sglang.kernels.ops.moe.fused_moe_triton_kernels import fused_append_shared_experts


def kernel(ids, weights, shared, scale, routed, real):
    return fused_append_shared_experts(ids, weights, shared, scale, routed, real)


def reference(ids, weights, shared, scale, routed, real):
    more = torch.arange(routed, routed + shared, dtype=ids.dtype).expand(len(ids), -1)
    all_ids, all_weights = torch.cat([ids, more], 1), F.pad(weights, (0, shared), value=scale)
    if real is not None:
        all_ids[int(real) :, :-shared], all_weights[int(real) :] = 0, 0
    return all_ids, all_weights


def inputs(T=2, TOP=6, SHARED=1, PADDING=0):
    ids, real = torch.randint(64, (T, TOP), dtype=torch.int32), ints([T - PADDING])
    return ids, torch.randn(T, TOP), SHARED, 0.5, 64, real if PADDING else None
