"""SGLang's GeGLU and squared ReLU. The first leaves the rows of another rank's experts (-1)."""

import torch
from sglang.kernels.ops.activation.activation import gelu_and_mul, relu2


def kernel(x, out, experts):
    gelu_and_mul(x, out, experts)
    return relu2(x)


def reference(x, out, experts):
    gate, up = x.chunk(2, -1)
    out.copy_(torch.where(experts[:, None] >= 0, torch.nn.functional.gelu(gate) * up, out))
    return x.relu().square()


def inputs(N=24, dtype=torch.bfloat16):
    experts = torch.tensor([2, -1, 0], dtype=torch.int32)
    return torch.randn(3, 2 * N, dtype=dtype), torch.randn(3, N, dtype=dtype), experts
