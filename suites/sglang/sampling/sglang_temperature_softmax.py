"""The softmax of logits over a temperature, with each row split among programs."""

import torch
from sglang.kernels.ops.sampling.softmax_triton import temperature_softmax

from lark_verify import floats


def kernel(logits, temperatures):
    return temperature_softmax(logits, temperatures)


def reference(logits, temperatures):
    return (logits / temperatures).softmax(-1)


def inputs(T=1, V=2050):
    return torch.randn(T, V), floats((T, 1), low=1e-6)
