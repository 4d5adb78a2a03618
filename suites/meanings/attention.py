"""Softmax attention, and the packed and paged layouts that servers keep it in."""

import itertools
import math

import torch


def attend(q, k, v, scale, *, causal=True, window=0, cap=0.0, slopes=None, sinks=None):
    """One sequence's output and log-sum-exp. q, k and v are [tokens, heads, features].

    The queries are the sequence's last tokens, and neighbouring query heads share a KV head.
    A query sees keys less than `window` away. `slopes` are ALiBi's, and a head's sink is one more
    score, with no value.
    """
    k, v = (x.repeat_interleave(q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = torch.einsum("qhd,khd->hqk", q, k) * scale
    if cap:
        scores = cap * torch.tanh(scores / cap)
    ahead = torch.arange(len(k)) - torch.arange(len(k) - len(q), len(k))[:, None]
    if slopes is not None:
        scores = scores + slopes[:, None, None] * ahead
    if causal:
        scores = scores.masked_fill(ahead > 0, -math.inf)
    if window:
        scores = scores.masked_fill(ahead.abs() >= window, -math.inf)
    if sinks is not None:
        scores = torch.cat([scores, sinks[:, None, None].expand(-1, len(q), 1)], -1)
    weights = scores.softmax(-1)[..., : len(k)].to(v.dtype)
    return torch.einsum("hqk,khd->qhd", weights, v), scores.logsumexp(-1).T


def paged_attention(q, keys, values, table, starts, lengths, scale, **options):
    """`attend` for packed queries, over caches of [pages, positions, heads, features]."""
    results = []
    for pages, (start, end), length in zip(
        table, itertools.pairwise(starts.tolist()), lengths.tolist(), strict=True
    ):
        if start < end:
            k, v = (cache[pages].flatten(0, 1)[:length] for cache in (keys, values))
            results.append(attend(q[start:end], k, v, scale, **options))
    return tuple(torch.cat(parts) for parts in zip(*results, strict=True))


def page_table(lengths, page_size):
    """Shuffled pages for sequences of these lengths, and how many pages the pool has."""
    width = -(-max(lengths) // page_size)
    pages = len(lengths) * width
    return torch.randperm(pages).to(torch.int32).view(-1, width), pages
