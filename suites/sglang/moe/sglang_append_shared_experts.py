"""The shared experts, added to each token's choices."""

import torch
import torch.nn.functional as F
from sglang.kernels.ops.moe.fused_moe_triton_kernels import fused_append_shared_experts


def kernel(ids, weights, shared, scale, routed):
    return fused_append_shared_experts(ids, weights, shared, scale, routed)


def reference(ids, weights, shared, scale, routed):
    more = torch.arange(routed, routed + shared, dtype=ids.dtype).expand(len(ids), -1)
    return torch.cat([ids, more], 1), F.pad(weights, (0, shared), value=scale)


def inputs(T=2, TOP=6, SHARED=1):
    return torch.randint(64, (T, TOP), dtype=torch.int32), torch.randn(T, TOP), SHARED, 0.5, 64
