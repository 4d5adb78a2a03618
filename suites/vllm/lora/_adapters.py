"""The batch that the LoRA tasks share."""

import torch


def batch(adapters):
    """The kernels' arguments for tokens that use these adapters, where -1 is none."""
    mapping = adapters.tolist()
    used = sorted(set(mapping))
    order = sorted(range(len(mapping)), key=mapping.__getitem__)
    counts = [mapping.count(adapter) for adapter in used]
    starts = [sum(counts[:i]) for i in range(len(used) + 1)]
    on_device = (adapters.new_tensor(values) for values in (order, counts, starts, used))
    on_host = (torch.tensor([value], device="cpu") for value in (used == [-1], len(used)))
    return adapters, *on_device, *on_host
