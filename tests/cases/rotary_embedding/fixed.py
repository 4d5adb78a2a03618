import torch
import triton
import triton.language as tl


@triton.jit
def _rotary_forward(
    out_ptr,
    x_ptr,
    x_row_stride,
    cos_ptr,
    sin_ptr,
    table_row_stride,
    n_heads: tl.constexpr,
    half: tl.constexpr,
    PAD_HEADS: tl.constexpr,
    PAD_HALF: tl.constexpr,
):
    token = tl.program_id(0).to(tl.int64)
    x_ptr += token * x_row_stride
    out_ptr += token * x_row_stride

    freq = tl.arange(0, PAD_HALF)
    cos = tl.load(cos_ptr + token * table_row_stride + freq, mask=freq < half, other=0.0)
    sin = tl.load(sin_ptr + token * table_row_stride + freq, mask=freq < half, other=0.0)

    head = tl.arange(0, PAD_HEADS)
    lo = head[:, None] * (2 * half) + freq[None, :]
    mask = (head[:, None] < n_heads) & (freq[None, :] < half)
    x_lo = tl.load(x_ptr + lo, mask=mask, other=0.0)
    x_hi = tl.load(x_ptr + lo + half, mask=mask, other=0.0)

    tl.store(out_ptr + lo, x_lo * cos[None, :] - x_hi * sin[None, :], mask=mask)
    tl.store(out_ptr + lo + half, x_hi * cos[None, :] + x_lo * sin[None, :], mask=mask)


def kernel(x, cos, sin):
    T, H, D = x.shape
    out = torch.empty_like(x)
    _rotary_forward[(T,)](
        out,
        x,
        x.stride(0),
        cos,
        sin,
        cos.stride(0),
        H,
        D // 2,
        PAD_HEADS=triton.next_power_of_2(H),
        PAD_HALF=triton.next_power_of_2(D // 2),
    )
    return out


def reference(x, cos, sin):
    lo, hi = x.chunk(2, dim=-1)
    cos, sin = cos.unsqueeze(1), sin.unsqueeze(1)
    return torch.cat([lo * cos - hi * sin, hi * cos + lo * sin], dim=-1)


def inputs(T=6, H=3, D=24):
    return torch.randn(T, H, D), torch.randn(T, D // 2), torch.randn(T, D // 2)
