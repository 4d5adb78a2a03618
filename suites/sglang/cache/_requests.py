"""The table that gives each request's tokens their slots in the KV pool."""

import torch


def request_table(batch, width):
    """A table of distinct slots with one row to spare, and the rows of a batch in it."""
    table = torch.randperm((batch + 1) * width).to(torch.int32).view(-1, width)
    return table, torch.randperm(batch + 1)[:batch]


def slots_of(table, rows, starts, lengths):
    """For each request, the slots of `lengths` tokens from `starts` on."""
    requests = zip(rows.tolist(), starts.tolist(), lengths.tolist(), strict=True)
    return [table[row, start : start + length] for row, start, length in requests]
