"""The paged allocator's slots for a prefill, launched as PagedTokenToKVPoolAllocator does."""

import torch
from _pages import allocate, pool
from sglang.kernels.ops.memory.allocator import alloc_extend_kernel


def kernel(cached, lengths, last_slots, free_pages, page_size):
    slots = cached.new_empty(int((lengths - cached).sum()))
    alloc_extend_kernel[(len(cached),)](cached, lengths, last_slots, free_pages, slots, page_size)
    return slots


reference = allocate


def inputs(PAGE=4):
    cached, lengths = torch.tensor([[0, 5, 8, 6, 3, 1], [9, 7, 16, 6, 14, 4]])
    return cached, lengths, *pool(cached, PAGE, 40), PAGE
