"""DeepSeek V4's routing by a table of tokens, at one launch."""

import _hash_routing
import torch

kernel, reference = _hash_routing.kernel, _hash_routing.reference


def inputs(T=3, E=8, K=3, V=5):
    return torch.randn(T, E), torch.randint(V, (T,)), torch.randint(E, (V, K), dtype=torch.int32)
