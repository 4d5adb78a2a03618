import torch
import triton
import triton.language as tl

CHUNK = 16


@triton.jit
def chunk_lag_fwd_kernel(q, k, v, w, o, T, D: tl.constexpr, BT: tl.constexpr):
    i_t, i_b = tl.program_id(0), tl.program_id(1)
    bos = i_b.to(tl.int64) * T

    o_i = tl.arange(0, BT)
    o_t = i_t * BT + o_i
    m_t = o_t < T
    m_s = o_i[:, None] >= o_i[None, :]
    o_x = (bos + o_t)[:, None] * D + tl.arange(0, D)[None, :]

    b_q = tl.load(q + o_x, mask=m_t[:, None], other=0.0)
    b_k = tl.load(k + o_x, mask=m_t[:, None], other=0.0)
    b_v = tl.load(v + o_x, mask=m_t[:, None], other=0.0)

    p_w = w + (bos + o_t)[:, None] * BT + (o_i[:, None] - o_i[None, :])
    b_w = tl.load(p_w, mask=m_s & m_t[:, None], other=0.0)

    b_s = tl.dot(b_q, tl.trans(b_k), input_precision="ieee") * b_w
    b_o = tl.dot(b_s, b_v, input_precision="ieee")
    tl.store(o + o_x, b_o, mask=m_t[:, None])


def kernel(q, k, v, w):
    B, T, D = q.shape
    o = torch.empty_like(v)
    chunk_lag_fwd_kernel[(triton.cdiv(T, CHUNK), B)](q, k, v, w, o, T, D=D, BT=CHUNK)
    return o


def reference(q, k, v, w):
    B, T, _ = q.shape
    t = torch.arange(T, device=q.device)
    lag = t[:, None] - t[None, :]
    visible = (lag >= 0) & (t[:, None] // CHUNK == t[None, :] // CHUNK)
    weight = w.gather(2, lag.clamp(0, CHUNK - 1).expand(B, T, T))
    scores = (q @ k.transpose(1, 2)) * weight
    return scores.masked_fill(~visible, 0.0) @ v


def inputs(B=2, T=21, D=16):
    q, k, v = (torch.randn(B, T, D) for _ in range(3))
    return q, k, v, torch.randn(B, T, CHUNK)
