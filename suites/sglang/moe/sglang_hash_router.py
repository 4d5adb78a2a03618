"""DeepSeek V4's routing by a table of tokens, at one launch. Shared experts follow the others."""

import _hash_routing
import torch
import torch.nn.functional as F
from sglang.kernels.ops.moe.triton_hash_topk import hash_topk_triton

SCALE = 2.0


def kernel(logits, tokens, table, shared):
    return hash_topk_triton(logits, tokens, table, shared, SCALE, "sqrtsoftplus")


def reference(logits, tokens, table, shared):
    weights, ids = _hash_routing.reference(logits, tokens, table)
    if not shared:
        return weights, ids
    more = logits.shape[1] + torch.arange(shared, dtype=ids.dtype).expand(len(ids), -1)
    # The layer's output is multiplied by SCALE later, which leaves a shared expert a weight of 1.
    return F.pad(weights, (0, shared), value=1 / SCALE), torch.cat([ids, more], 1)


def inputs(T=3, E=8, K=3, V=5, SHARED=0):
    return (
        torch.randn(T, E),
        torch.randint(V, (T,)),
        torch.randint(E, (V, K), dtype=torch.int32),
        SHARED,
    )
