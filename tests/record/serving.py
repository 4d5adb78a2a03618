"""A program to record, which calls kernels of vLLM and SGLang through their own wrappers."""

import torch
from sglang.kernels.ops.attention.decode_attention import decode_attention_fwd
from sglang.kernels.ops.layernorm.fused_rmsnorm import fused_rmsnorm
from vllm.model_executor.layers.activation import swiglustep_and_mul_triton
from vllm.model_executor.layers.quantization.awq_triton import awq_dequantize_triton
from vllm.v1.attention.ops.triton_reshape_and_cache_flash import triton_reshape_and_cache_flash

torch.manual_seed(0)
half = {"dtype": torch.bfloat16, "device": "cuda"}

x, weight = torch.randn(2, 96, **half), torch.randn(96, **half)
expected = torch.nn.functional.rms_norm(x, (96,), weight, 1e-5)
torch.testing.assert_close(fused_rmsnorm(x, weight, 1e-5), expected, atol=0.05, rtol=0.05)
swiglustep_and_mul_triton(torch.empty(2, 48, dtype=torch.bfloat16), x.cpu().cuda(), 7.0)
torch.ops._C.silu_and_mul(torch.empty(2, 48, **half), x)

key, value = torch.randn(2, 3, 1, 16, **half)
key_cache, value_cache = torch.zeros(3, 2, 4, 1, 16, **half).unbind(1)
slots, one = torch.tensor([9, -1, 2]).cuda(), torch.ones((), device="cuda")
triton_reshape_and_cache_flash(key, value, key_cache, value_cache, slots, "auto", one, one)
assert torch.equal(key_cache[2, 1], key[0])

q, keys, values = torch.randn(1, 1, 16, **half), *torch.randn(2, 9, 1, 16, **half)
indptr, splits = torch.tensor([0, 5], dtype=torch.int32), torch.tensor([2], dtype=torch.int32)
partial = (torch.empty(1, 1, 2, 16), torch.empty(1, 1, 2))
pool = (keys, values, torch.empty_like(q), indptr, torch.randperm(9)[:5])
decode_attention_fwd(q, *pool, *partial, splits, 2, 0.25, 1.0, 1.0)

packed = torch.randint(-(2**31), 2**31, (32, 2), dtype=torch.int32)
awq_dequantize_triton(packed, torch.randn(1, 16, dtype=torch.float16), packed[:1].clone())
