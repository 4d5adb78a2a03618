"""The Triton backend's paged attention for a mix of prompts and decodes, whole or in segments."""

import torch
from _attention import page_table, paged_attention
from _batches import ints, offsets
from vllm.v1.attention.ops.triton_unified_attention import unified_attention
from vllm.v1.attention.ops.triton_unified_attention_diffkv import unified_attention_diffkv


def kernel(q, keys, values, table, starts, lengths, scale, segments, options):
    T, H, D = *q.shape[:2], values.shape[-1]
    out = q.new_empty(T, H, D)
    common = {
        "cu_seqlens_q": starts,
        "max_seqlen_q": max(starts.diff().tolist()),
        "seqused_k": lengths,
        "softmax_scale": scale,
        "causal": True,
        "window_size": (options["window"] - 1, 0),
        "block_table": table,
        "softcap": options["cap"],
        "alibi_slopes": options["slopes"],
        "sinks": options["sinks"],
    }
    if segments:
        common |= {
            "seq_threshold_3D": 64,
            "num_par_softmax_segments": segments,
            "softmax_segm_output": q.new_empty(T, H, segments, 1 << (D - 1).bit_length()),
            "softmax_segm_max": q.new_empty(T, H, segments),
            "softmax_segm_expsum": q.new_empty(T, H, segments),
        }
    if keys.shape == values.shape:
        unscaled = dict.fromkeys(["q_descale", "k_descale", "v_descale"])
        unified_attention(
            q, keys, values, out, max_seqlen_k=max(lengths.tolist()), **unscaled, **common
        )
    else:
        unified_attention_diffkv(q, keys, values, out, **common)
    return out


def reference(q, keys, values, table, starts, lengths, scale, segments, options):
    return paged_attention(q, keys, values, table, starts, lengths, scale, **options)[0]


def inputs(
    H=3,
    KH=1,
    D=16,
    DV=16,
    QUERIES=6,
    LENGTH=9,
    SEGMENTS=0,
    WINDOW=0,
    CAP=0.0,
    ALIBI=False,
    SINKS=False,
):
    lengths = [3, LENGTH, 0]  # a decode, a prompt with a cached prefix, and padding
    table, pages = page_table(lengths, 16)
    keys, values = torch.randn(pages, 16, KH, D + DV).split([D, DV], -1)
    options = {
        "window": WINDOW,
        "cap": CAP,
        "slopes": torch.randn(H) if ALIBI else None,
        "sinks": torch.randn(H) if SINKS else None,
    }
    q, starts = torch.randn(1 + QUERIES, H, D), offsets([1, QUERIES, 0])
    return q, keys, values, table, starts, ints(lengths), 0.25, SEGMENTS, options
