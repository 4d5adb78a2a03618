"""The paged allocator's slots for a decode step, launched as PagedTokenToKVPoolAllocator does."""

import torch
from _pages import allocate, pool
from sglang.kernels.ops.memory.allocator import alloc_decode_kernel


def kernel(lengths, last_slots, free_pages, page_size):
    slots = torch.empty_like(lengths)
    alloc_decode_kernel[(len(lengths),)](lengths, last_slots, free_pages, slots, page_size)
    return slots


def reference(lengths, last_slots, free_pages, page_size):
    return allocate(lengths - 1, lengths, last_slots, free_pages, page_size)


def inputs(B=9, PAGE=4):
    lengths = 1 + torch.randperm(B)
    return lengths, *pool(lengths - 1, PAGE, B), PAGE
