"""A paged allocator, one token at a time."""

import torch


def allocate(cached, lengths, last_slots, free_pages, page_size):
    """A token follows its predecessor in that one's page, or else begins the next free page."""
    free, slots = iter(free_pages.tolist()), []
    for start, end, slot in zip(
        cached.tolist(), lengths.tolist(), last_slots.tolist(), strict=True
    ):
        for position in range(start, end):
            slot = slot + 1 if position % page_size else next(free) * page_size
            slots.append(slot)
    return torch.tensor(slots)


def pool(cached, page_size, pages):
    """The slot of each request's last token, or -1, and the pages that are free."""
    used, free = (1 + torch.randperm(len(cached) + pages)).split([len(cached), pages])
    return torch.where(cached > 0, used * page_size + (cached - 1) % page_size, -1), free
