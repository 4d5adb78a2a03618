"""The chunked delta rule's corrected keys and values: each chunk's matrix times the gated ones."""

import torch
from _batches import chunks, offsets
from vllm.third_party.flash_linear_attention.ops.wy_fast import recompute_w_u_fwd


def kernel(k, v, beta, log_decay, matrices, starts):
    w, u = recompute_w_u_fwd(k[None], v[None], beta[None], log_decay[None], matrices[None], starts)
    return w[0], u[0]


def reference(k, v, beta, log_decay, matrices, starts):
    def times_matrices(x):
        return torch.cat(
            [
                torch.einsum("ths,shd->thd", matrices[c, :, : len(x[c])], x[c])
                for c in chunks(starts, matrices.shape[-1])
            ]
        )

    k = k.repeat_interleave(v.shape[1] // k.shape[1], 1)
    return times_matrices(k * (beta * log_decay.exp())[..., None]), times_matrices(
        v * beta[..., None]
    )


def inputs(T=3, H=1, HV=2, D=2, CHUNK=16):
    return (
        torch.randn(T, H, D),
        torch.randn(T, HV, D),
        torch.randn(T, HV),
        torch.randn(T, HV),
        torch.randn(T, HV, CHUNK),
        offsets([T]),
    )
