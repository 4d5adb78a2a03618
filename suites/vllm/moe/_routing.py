"""The routing of tokens to experts that the tasks here share."""

import torch


def routes(tokens, top_k, experts):
    """Distinct experts for each token, unevenly spread. The last expert gets no token."""
    first = torch.arange(tokens, dtype=torch.int32)[:, None] // 2
    return (first + torch.arange(top_k, dtype=torch.int32)) % (experts - 1)


def local_experts(experts):
    """Expert parallelism's map to this rank's experts. Expert 0 is on another rank."""
    return torch.arange(experts, dtype=torch.int32) - 1


def blocks_by_expert(ids, block):
    """The routes sorted by expert and padded to blocks, each block's expert, and their length."""
    flat, order, owners = ids.flatten().tolist(), [], []
    for expert in sorted(set(flat)):
        order += [route for route, chosen in enumerate(flat) if chosen == expert]
        order += [len(flat)] * (-len(order) % block)
        owners += [expert] * (len(order) // block - len(owners))
    return [
        torch.tensor(x, dtype=torch.int32, device=ids.device) for x in (order, owners, [len(order)])
    ]
