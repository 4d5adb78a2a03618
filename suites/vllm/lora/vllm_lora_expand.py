"""Each token's low-rank vector times its adapter's B, added to some columns of the output."""

import torch
from _adapters import batch
from _batches import ints
from vllm.lora.ops.triton_ops.lora_expand_op import _lora_expand


def kernel(x, B, out, adapters, first, add):
    _lora_expand(x[None], [B], out, *batch(adapters), first, add)


def reference(x, B, out, adapters, first, add):
    columns = out[:, first : first + B.shape[1]]
    y = torch.einsum("tr,tnr->tn", x, B[adapters].float())
    columns.copy_(torch.where(adapters[:, None] < 0, columns, columns + y if add else y))


def inputs(N=128, RANK=8, ADD=True, dtype=torch.bfloat16):
    B, out = torch.randn(3, N, RANK, dtype=dtype), torch.randn(4, N + 16, dtype=dtype)
    return torch.randn(4, RANK), B, out, ints([2, -1, 0, 2]), 8, ADD
