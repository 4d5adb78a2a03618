"""Sequences that are packed end to end."""

import itertools

import torch


def ints(values):
    return torch.tensor(values, dtype=torch.int32)


def offsets(lengths):
    """Where each sequence starts, and where the last one ends."""
    return ints([0, *itertools.accumulate(lengths)])


def spans(starts):
    """Each sequence's tokens, as a slice."""
    return [slice(*ends) for ends in itertools.pairwise(starts.tolist())]


def chunks(starts, size):
    """Each sequence's tokens, cut into slices of at most `size`."""
    return [
        slice(start, min(start + size, span.stop))
        for span in spans(starts)
        for start in range(span.start, span.stop, size)
    ]
