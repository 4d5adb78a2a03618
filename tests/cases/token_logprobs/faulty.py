import torch
import triton
import triton.language as tl


@triton.jit
def _token_logprob_kernel(OUT, LOGITS, TOKEN_IDS, row_pitch, vocab_size, BLOCK_SIZE: tl.constexpr):
    req = tl.program_id(0).to(tl.int64)
    ROW = LOGITS + req * row_pitch

    peak = float("-inf")
    mass = 0.0
    for base in range(0, vocab_size, BLOCK_SIZE):
        ids = base + tl.arange(0, BLOCK_SIZE)
        x = tl.load(ROW + ids, mask=ids < vocab_size, other=float("-inf"))
        new_peak = tl.maximum(peak, tl.max(x))
        mass = mass * tl.exp(peak - new_peak) + tl.sum(tl.exp(x - new_peak))
        peak = new_peak

    chosen = tl.load(ROW + tl.load(TOKEN_IDS + req))
    tl.store(OUT + req, chosen - peak - tl.log(mass))


def kernel(logits, token_ids):
    batch, vocab = logits.shape
    assert logits.stride(1) == 1
    out = torch.empty(batch, device=logits.device, dtype=torch.float32)
    _token_logprob_kernel[(batch,)](out, logits, token_ids, logits.size(1), vocab, BLOCK_SIZE=128)
    return out


def reference(logits, token_ids):
    return torch.log_softmax(logits, dim=-1).gather(1, token_ids[:, None]).squeeze(1)


def inputs(B=4, V=300):
    width = (V + 63) // 64 * 64
    return torch.randn(B, width)[:, :V], (torch.arange(B) * 83 + 7) % V
