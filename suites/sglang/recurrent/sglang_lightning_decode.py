"""Linear attention whose state decays at each head's rate. The last request is padding."""

import torch
from _batches import ints
from sglang.kernels.ops.attention.linear.lightning_attn import linear_decode_forward_triton


def kernel(q, k, v, cache, rates, slots):
    return linear_decode_forward_triton(q, k, v, cache, rates, slots)[:-1]


def reference(q, k, v, cache, rates, slots):
    states = cache[slots[:-1]] * (-rates).exp() + (k.mT @ v)[:-1]
    cache[slots[:-1]] = states
    return (q[:-1] @ states).flatten(1)


def inputs(H=2, D=32):
    q, k, v = (torch.randn(2, H, 1, D) for _ in range(3))
    return q, k, v, torch.randn(2, H, D, D), torch.randn(H, 1, 1), ints([1, -1])
