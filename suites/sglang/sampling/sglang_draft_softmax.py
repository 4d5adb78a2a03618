"""The softmax of a draft model's logits over a temperature, in three launches."""

import torch
from sglang.kernels.ops.speculative.multi_layer_eagle import wide_row_softmax_triton

from lark_verify import floats


def kernel(logits, temperatures):
    return wide_row_softmax_triton(logits, temperatures, torch.empty_like(logits))


def reference(logits, temperatures):
    return (logits if temperatures is None else logits / temperatures).softmax(-1)


def inputs(T=2, V=40, TEMPERED=True):
    return torch.randn(T, V), floats((T, 1), low=1e-6) if TEMPERED else None
