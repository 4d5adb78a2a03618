"""vLLM's grouping of routed tokens among over 64 experts. Safety only: atomics order the tokens."""

import torch
from vllm.model_executor.layers.fused_moe.moe_align_block_size import moe_align_block_size


def kernel(routes, block, experts):
    return moe_align_block_size(routes, block, experts, pad_sorted_ids=True)


def inputs(T=40, K=2, E=72, BLOCK=4):
    return torch.randint(-1, E, (T, K), dtype=torch.int32), BLOCK, E
