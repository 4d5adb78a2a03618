"""The operations that several tasks share, as their papers define them."""

import torch

FP8 = torch.float8_e4m3fn


def rms_norm(x, weight, eps):
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + eps) * weight


def rope(x, cos_sin, neox):
    """Turns pairs of each head's first features by its token's angles.

    x is [tokens, heads, features], and a row of cos_sin holds the cosines and then the sines.
    GPT-NeoX pairs a feature with the one half the range away, and GPT-J with its neighbour.
    """
    cos, sin = cos_sin.unsqueeze(1).chunk(2, -1)
    turned, rest = x[..., : cos_sin.shape[-1]], x[..., cos_sin.shape[-1] :]
    a, b = turned.chunk(2, -1) if neox else (turned[..., 0::2], turned[..., 1::2])
    pairs = torch.stack((a * cos - b * sin, a * sin + b * cos), -2 if neox else -1)
    return torch.cat((pairs.flatten(-2), rest), -1)


def situ(gate, up, beta, linear_beta):
    """Kimi's SiTU: SwiGLU with both of its linear factors capped by a tanh."""
    up = soft_cap(up, linear_beta) if linear_beta > 0 else up
    return soft_cap(gate, beta) * gate.sigmoid() * up


def soft_cap(x, cap):
    return cap * torch.tanh(x / cap)


def swiglu_oai(gate, up, alpha, limit):
    """The clamped SwiGLU of gpt-oss."""
    gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
    return gate * torch.sigmoid(alpha * gate) * (up + 1)


def to_fp8(x):
    limit = torch.finfo(FP8).max
    return x.float().clamp(-limit, limit).to(FP8)


def paged_rows(cache, block_table, lens, starts):
    """Each sequence's `lens` rows from `starts` on, out of a cache of [pages, rows, ...]."""
    sequences = zip(block_table, lens, starts, strict=True)
    return torch.cat([cache[pages].flatten(0, 1)[s : s + n] for pages, n, s in sequences])


def causal_conv(history, x, weight, bias):
    """Mamba's depthwise convolution with SiLU, on [channels, tokens]. Also the next history."""
    seen = torch.cat((history, x), -1)
    out = torch.nn.functional.conv1d(seen, weight[:, None], bias, groups=len(weight))
    return torch.nn.functional.silu(out), seen[:, -history.shape[-1] :]


def expert_blocks(groups, block, room, padding):
    """Each expert's rows in whole blocks, each block's expert, and the length that is in use.

    There is room for that many blocks. Those left over hold padding, and belong to expert -1.
    """
    rows, owners = [], []
    for expert, group in enumerate(groups):
        rows += group + [padding] * (-len(group) % block)
        owners += [expert] * (len(rows) // block - len(owners))
    spare = room - len(owners)
    parts = rows + [padding] * (spare * block), owners + [-1] * spare, [len(rows)]
    return tuple(torch.tensor(part, dtype=torch.int32) for part in parts)


def merged_attention(a, a_lse, b, b_lse):
    """Attention over two sets of keys, from that over each. A log-sum-exp is [heads, tokens]."""
    lse = torch.logaddexp(a_lse, b_lse)
    out = a * (a_lse - lse).exp().T[..., None] + b * (b_lse - lse).exp().T[..., None]
    return out.to(a.dtype), lse


def spaced_rows(count, width, gap, dtype):
    """Random rows with `gap` elements between them. With none, the tensor is no view."""
    rows = torch.randn(count, width + gap, dtype=dtype)
    return rows[:, :width] if gap else rows


def marked_pages(*shape):
    """A cache of bytes that are not zero, so that a stray store of zeros shows too."""
    return torch.full(shape, 0x5A, dtype=torch.uint8)


def fp8_tiles(x, least_scale, power_of_two=True):
    """Tiles of 128 features in fp8, each under the least scale that brings it into range."""
    tiles = x.float().unflatten(-1, (-1, 128))
    scale = (tiles.abs().amax(-1) / 448).clamp(min=least_scale)
    scale = scale.log2().ceil().exp2() if power_of_two else scale
    return (tiles / scale[..., None]).to(FP8).flatten(-2), scale
