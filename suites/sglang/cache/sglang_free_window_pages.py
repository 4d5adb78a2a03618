"""The sliding-window pages that belong to some pages of the full pool, whose links are cleared."""

import torch
from sglang.kernels.ops.memory.allocator import get_and_clear_swa_pages


def kernel(slots, links, page_size):
    return get_and_clear_swa_pages(slots, links, page_size)


def reference(slots, links, page_size):
    linked = links[slots]
    links.view(-1, page_size)[slots // page_size] = 0
    return linked // page_size, linked > 0


def inputs(PAGE=4):
    return torch.tensor([3 * PAGE, 2 * PAGE - 1, 0]), torch.arange(5 * PAGE) * 3, PAGE
