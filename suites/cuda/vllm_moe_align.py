"""vLLM's grouping of routed tokens by expert, in padded blocks. An expert of -1 is padding."""

import torch
from _meanings import expert_blocks
from vllm.model_executor.layers.fused_moe.moe_align_block_size import moe_align_block_size


def kernel(routes, block, experts):
    return moe_align_block_size(routes, block, experts, pad_sorted_ids=True)


def reference(routes, block, experts):
    flat = routes.flatten().tolist()
    groups = [[i for i, e in enumerate(flat) if e == expert] for expert in range(experts)]
    room = -(-(len(flat) + experts * (block - 1)) // block)
    return expert_blocks(groups, block, room, padding=len(flat))


def inputs(T=6, K=2, E=8, BLOCK=4):
    return torch.randint(-1, E, (T, K), dtype=torch.int32), BLOCK, E
