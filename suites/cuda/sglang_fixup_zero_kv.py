"""SGLang's reset of attention's results for a sequence with no keys: zeros, and an LSE of -inf."""

import torch
from sglang.kernels.ops.attention.fixup_zero_kv import fixup_zero_kv_rows

LAST = 2  # The tokens of the second sequence, which has no keys.


def kernel(out, lse, kv_lens, ends):
    fixup_zero_kv_rows(out, lse, kv_lens, ends, max(len(out) - LAST, LAST))


def reference(out, lse, kv_lens, ends):
    out[-LAST:], lse[-LAST:] = 0, -torch.inf


def inputs(T=5, H=3, D=12, dtype=torch.bfloat16):
    kv_lens, ends = (torch.tensor(x, dtype=torch.int32) for x in ([7, 0], [0, T - LAST, T]))
    return torch.randn(T, H, D, dtype=dtype), torch.randn(T, H), kv_lens, ends
