"""Each token times its adapter's A, scaled. A token with no adapter gives zeros."""

import torch
from _adapters import batch
from _batches import ints
from vllm.lora.ops.triton_ops.lora_shrink_op import _lora_shrink


def kernel(x, A, out, adapters, scale, reduction):
    _lora_shrink(x, [A], out[None], *batch(adapters), scale, reduction)


def reference(x, A, out, adapters, scale, reduction):
    y = torch.einsum("tk,trk->tr", x, A[adapters]) * scale
    out.copy_(y.masked_fill(adapters[:, None] < 0, 0))


def inputs(K=12, RANK=16, REDUCTION="atomic", dtype=torch.bfloat16):
    x, A = torch.randn(4, K, dtype=dtype), torch.randn(3, RANK, K, dtype=dtype)
    return x, A, torch.empty(4, RANK), ints([2, -1, 0, 2]), 0.5, REDUCTION
