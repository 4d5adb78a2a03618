"""vLLM's gated activations that take parameters, by the name of the op."""

import torch
from _meanings import situ, swiglu_oai

MEANINGS = {
    "fatrelu_and_mul": lambda x, threshold: fatrelu(*x.chunk(2, -1), threshold),
    "swigluoai_and_mul": lambda x, *rest: swiglu_oai(x[:, 0::2], x[:, 1::2], *rest),
    "situ_and_mul": lambda x, *rest: situ(*x.chunk(2, -1), *rest),
}
PARAMETERS = {"fatrelu_and_mul": (0.5,), "swigluoai_and_mul": (1.702, 7.0), "situ_and_mul": (4, 25)}


def fatrelu(gate, up, threshold):
    return torch.where(gate > threshold, gate, 0) * up


def kernel(x, op):
    out = x.new_empty(len(x), x.shape[1] // 2)
    getattr(torch.ops._C, op)(out, x, *PARAMETERS[op])
    return out


def reference(x, op):
    return MEANINGS[op](x, *PARAMETERS[op])


def inputs(OP="swigluoai_and_mul", T=3, N=42, dtype=torch.bfloat16):
    return torch.randn(T, 2 * N, dtype=dtype), OP
