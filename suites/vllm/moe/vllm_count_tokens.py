"""How many tokens each local expert gets. A route of -1 is padding."""

import torch
from _routing import local_experts, routes
from vllm.model_executor.layers.fused_moe.utils import count_expert_num_tokens


def kernel(ids, experts, local):
    return count_expert_num_tokens(ids, experts, local)


def reference(ids, experts, local):
    ids = ids[ids >= 0]
    chosen = ids if local is None else local[ids]
    return (chosen == torch.arange(experts)[:, None]).sum(1).int()


def inputs(T=7, E=5, PARALLEL=True):
    return routes(T, 3, E + 1) - 1, E - PARALLEL, local_experts(E) if PARALLEL else None
