"""MiniMax's linear attention for a prompt, in four kernels, against its recurrence."""

import torch
from vllm.model_executor.layers.lightning_attn import lightning_attention_


def kernel(q, k, v, slopes, state):
    return lightning_attention_(
        q[None], k[None], v[None], slopes[None, :, None, None], state[None]
    )[0][0]


def reference(q, k, v, slopes, state):
    outputs = []
    for t in range(q.shape[1]):
        state.copy_((-slopes).exp()[:, None, None] * state + k[:, t, :, None] * v[:, t, None])
        outputs.append(q[:, t, None] @ state)
    return torch.cat(outputs, 1)


def inputs(T=3, H=1, D=16):
    return *(torch.randn(H, T, D) for _ in range(3)), torch.randn(H), torch.randn(H, D, D)
