"""SGLang's fast Hadamard transform, against the product with Sylvester's matrix."""

import torch
from sglang.kernels.ops.quantization.hadamard import hadamard_transform


def kernel(x, scale):
    return hadamard_transform(x, scale)


def reference(x, scale):
    n = x.shape[-1]
    matrix = [[(-1) ** (i & j).bit_count() for j in range(n)] for i in range(n)]
    return x @ torch.tensor(matrix, dtype=x.dtype) * scale


def inputs(T=2, N=128, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), N**-0.5
