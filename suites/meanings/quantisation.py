"""Symmetric quantisation to fp8, and scales that blocks of a matrix share."""

import torch

FP8 = torch.float8_e4m3fn
LARGEST = torch.finfo(FP8).max


def saturate(x):
    return x.clamp(-LARGEST, LARGEST).to(FP8)


def quantise(x, *, least_peak=None, least_scale=None):
    """Each row in fp8, and its scale, which takes its largest magnitude to fp8's."""
    peak = x.abs().amax(-1, keepdim=True)
    scale = (peak if least_peak is None else peak.clamp(min=least_peak)) / LARGEST
    if least_scale is not None:
        scale = scale.clamp(min=least_scale)
    return saturate(x / scale), scale


def dequantise(x, scales, rows, columns):
    """x times one scale for each block of `rows` by `columns`. The last blocks may be partial."""
    scales = scales.repeat_interleave(rows, -2).repeat_interleave(columns, -1)
    return x.float() * scales[..., : x.shape[-2], : x.shape[-1]]
