"""Nemotron's squared ReLU and then quantisation to fp8 with a fixed scale."""

from types import SimpleNamespace

import torch
from _quantisation import saturate
from vllm.model_executor.layers.fusion.relu2_fp8_quant import relu_squared_static_fp8_quant

from lark_verify import floats


def kernel(x, scale):
    return relu_squared_static_fp8_quant(x, SimpleNamespace(input_scale=scale)).data


def reference(x, scale):
    return saturate(x.float().relu().square() / scale)


def inputs(T=3, N=24):
    return torch.randn(T, N, dtype=torch.bfloat16), floats(1, low=0.001)
