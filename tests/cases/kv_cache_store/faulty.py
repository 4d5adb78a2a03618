import torch
import triton
import triton.language as tl


@triton.jit
def _store_kv(
    K,
    V,
    KCache,
    VCache,
    Slots,
    stride_t,
    stride_h,
    stride_cs,
    stride_ch,
    HEAD_DIM: tl.constexpr,
    BLOCK_D: tl.constexpr,
):
    token = tl.program_id(0).to(tl.int64)
    head = tl.program_id(1)
    slot = tl.load(Slots + token)
    if slot < 0:
        return

    d = tl.arange(0, BLOCK_D)
    in_head = d < HEAD_DIM
    src = token * stride_t + head * stride_h + d
    dst = slot * stride_cs + head * stride_ch + d
    tl.store(KCache + dst, tl.load(K + src, mask=in_head), mask=in_head)
    tl.store(VCache + dst, tl.load(V + src, mask=in_head), mask=in_head)


def kernel(k, v, k_cache, v_cache, slots):
    T, H, D = k.shape
    _store_kv[(T, H)](
        k,
        v,
        k_cache,
        v_cache,
        slots,
        k.stride(0),
        k.stride(1),
        k_cache.stride(0),
        k_cache.stride(1),
        HEAD_DIM=D,
        BLOCK_D=triton.next_power_of_2(D),
    )


def reference(k, v, k_cache, v_cache, slots):
    real = (slots > 0)[:, None, None]
    k_cache[slots] = torch.where(real, k, k_cache[slots])
    v_cache[slots] = torch.where(real, v, v_cache[slots])


def inputs(T=5, PAD=3, H=2, D=24):
    pool = 3 * T + 1
    slots = torch.cat([torch.arange(pool - 1, 0, -3), torch.zeros(PAD, dtype=torch.int64)])
    k, v = torch.randn(T + PAD, H, D), torch.randn(T + PAD, H, D)
    return k, v, torch.randn(pool, H, D), torch.randn(pool, H, D), slots
