"""Tokens' choices of experts. -1 is an expert on another rank."""

import torch
from _batches import ints


def choices(tokens, top, experts):
    ids = torch.stack([torch.randperm(experts)[:top] for _ in range(tokens)]).to(torch.int32)
    ids[0, -1] = -1
    return ids


def sorted_rows(ids):
    """The row of each local choice once they are sorted by expert, and -1 for the others."""
    places = ids.flatten().argsort(stable=True).argsort() - (ids < 0).sum()
    return torch.where(ids < 0, -1, places.view(ids.shape)).to(torch.int32)


def aligned_blocks(ids, size):
    """The choices in the order of their experts, each expert's padded to whole blocks with the
    number of choices; and each block's expert."""
    flat, order, owners = ids.flatten().tolist(), [], []
    for expert in sorted(set(flat)):
        own = [i for i, chosen in enumerate(flat) if chosen == expert]
        own += [len(flat)] * (-len(own) % size)
        order += own
        owners += [expert] * (len(own) // size)
    return ints(order), ints(owners)


def combine(outputs, ids, weights):
    """The weighted sum of each token's outputs [tokens, choices, features] from local experts."""
    return (outputs * torch.where(ids >= 0, weights, 0)[..., None]).sum(1)
