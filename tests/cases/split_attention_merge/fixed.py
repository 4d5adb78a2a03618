import torch
import triton
import triton.language as tl

SPLIT_TOKENS = 32


@triton.jit
def merge_splits_kernel(
    out_ptr,
    part_ptr,
    lse_ptr,
    seq_lens_ptr,
    num_heads,
    NUM_SPLITS: tl.constexpr,
    SPLIT: tl.constexpr,
    HEAD_SIZE: tl.constexpr,
    BLOCK_S: tl.constexpr,
    BLOCK_D: tl.constexpr,
):
    req = tl.program_id(0)
    row = req.to(tl.int64) * num_heads + tl.program_id(1)
    used = tl.minimum(tl.cdiv(tl.load(seq_lens_ptr + req), SPLIT), NUM_SPLITS)

    s = tl.arange(0, BLOCK_S)
    d = tl.arange(0, BLOCK_D)
    lse = tl.load(lse_ptr + row * NUM_SPLITS + s, mask=s < used, other=float("-inf"))
    part = tl.load(
        part_ptr + (row * NUM_SPLITS + s[:, None]) * HEAD_SIZE + d[None, :],
        mask=(s[:, None] < used) & (d[None, :] < HEAD_SIZE),
        other=0.0,
    )

    top = tl.max(lse, axis=0)
    top = tl.where(top == float("-inf"), 0.0, top)
    weight = tl.exp(lse - top)
    norm = tl.sum(weight, axis=0)
    norm = tl.where(used > 0, norm, 1.0)
    merged = tl.sum(part * weight[:, None], axis=0) / norm
    tl.store(out_ptr + row * HEAD_SIZE + d, merged, mask=d < HEAD_SIZE)


def kernel(part, lse, seq_lens):
    B, H, S, D = part.shape
    out = torch.empty((B, H, D), device=part.device, dtype=part.dtype)
    merge_splits_kernel[(B, H)](
        out,
        part,
        lse,
        seq_lens,
        H,
        NUM_SPLITS=S,
        SPLIT=SPLIT_TOKENS,
        HEAD_SIZE=D,
        BLOCK_S=triton.next_power_of_2(S),
        BLOCK_D=triton.next_power_of_2(D),
    )
    return out


def reference(part, lse, seq_lens):
    first_token = torch.arange(part.shape[2], device=part.device) * SPLIT_TOKENS
    lens = seq_lens[:, None, None]
    weight = lse.exp().masked_fill(first_token >= lens, 0.0)
    norm = weight.sum(-1, keepdim=True).masked_fill(lens == 0, 1.0)
    return (part * weight.unsqueeze(-1)).sum(2) / norm


def inputs(B=4, H=2, S=3, D=24):
    seq_lens = (torch.arange(B - 1, -1, -1, dtype=torch.int32) * 29) % (S * SPLIT_TOKENS + 1)
    return torch.randn(B, H, S, D), torch.randn(B, H, S), seq_lens
