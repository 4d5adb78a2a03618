"""The probabilities that reach the k-th largest, scaled to sum to one."""

import torch
from sglang.kernels.ops.sampling.renorm_triton import top_k_renorm_probs_triton

from lark_verify import floats


def kernel(probabilities, k):
    return top_k_renorm_probs_triton(probabilities, k)


def reference(probabilities, k):
    least = probabilities.sort(descending=True).values[:, k - 1 : k]
    kept = torch.where(probabilities >= least, probabilities, 0)
    return kept / kept.sum(-1, keepdim=True)


def inputs(T=2, V=6, K=3):
    return floats((T, V), low=0, high=1), K
