"""The load balancer's choice of a replica. It is a hash with no other meaning: safety alone."""

import torch
from _batches import ints
from _routing import routes
from vllm.model_executor.layers.fused_moe.router.base_router import eplb_map_to_physical_and_record


def kernel(ids, load, replicas, counts, record):
    return eplb_map_to_physical_and_record(ids, load, replicas, counts, record)


def inputs(T=7, RECORD=True):
    replicas = torch.tensor([[0, 3], [1, -1], [2, 4]])
    counts = torch.tensor([2, 1, 2])
    return routes(T, 2, 5) - 1, ints([0] * 5), replicas, counts, torch.tensor(RECORD)
