"""vLLM's quantisation to int8 with a given scale."""

import torch

from lark_verify import floats


def kernel(x, scale):
    out = torch.empty_like(x, dtype=torch.int8)
    torch.ops._C.static_scaled_int8_quant(out, x, scale, None)
    return out


def reference(x, scale):
    return (x.float() / scale).round().clamp(-128, 127).to(torch.int8)


def inputs(T=2, N=40, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), floats(1, low=1e-3, high=1e3)
