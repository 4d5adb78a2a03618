# Unmodified kernels of SGLang, each against a model-written reference.
format: 1
libraries:
  sglang:
    pypi: sglang
    version: 1.0.1
    sha256: a9c348b76728a07aff92a94a22f3b1095142f3e9242dcf754461efad3b591a49
waivers:
  - task: sglang_cuda_qknorm_rope_long
    kind: integer-overflow
    reason: "A 32-bit row offset overflows from 233017 tokens of Qwen3 235B in one batch"
  - task: sglang_cuda_fixup_zero_kv_long
    kind: integer-overflow
    reason: "A 32-bit row offset overflows past 131072 tokens of 128 heads in one batch"
  - task: sglang_cuda_per_token_fp8_quant
    kind: data-race
    reason: "Benign: in cta::reduce_max only shuffles lie between a lane's load and the others' stores"
  - task: sglang_cuda_qknorm_odd_rows
    kind: data-race
    reason: "Benign: the idle half of the last warp reads a row that is being stored, and discards the result"
  - task: sglang_unified_extend_temperature
    kind: wrong-value
    reason: "Deterministic prefill scales Grok's scores by another formula than prefill and decode"
  - task: sglang_large_mla_pack_fp8
    kind: integer-overflow
    reason: "A 32-bit row offset overflows past 65536 cached tokens of 128 heads in one chunk"
  - task: sglang_large_cast_fp8
    kind: integer-overflow
    reason: "A 32-bit row offset overflows past 65536 new tokens of 128 heads in one batch"
  - task: sglang_large_expert_act_and_mul
    kind: integer-overflow
    reason: "A 32-bit row offset overflows from 87382 tokens of 6 experts in one batch"
  - task: sglang_merge_empty
    kind: undefined-value
    reason: "Two empty states give NaN; the callers always merge in a token's own key"
  - task: sglang_partial_mrope
    kind: out-of-bounds
    reason: "Benign: unused lanes read past the last row of angles, which a server keeps spare"
  - task: sglang_ragged_invariant_matmul
    kind: false-hint
    reason: "Benign: max_contiguous is false of rows past the end, which are not stored"
  - task: sglang_ragged_invariant_bmm
    kind: false-hint
    reason: "Benign: max_contiguous is false of rows past the end, which are not stored"
  - task: sglang_ragged_identity_experts
    kind: wrong-value
    reason: "Benign: columns past the last multiple of 256 stay zero, and LongCat's width is 6144"
  - task: sglang_tensor_quant_fp8
    verdict: unsupported
    reason: "An atomic maximum of floats"
  - task: sglang_top_p_renorm
    verdict: unsupported
    reason: "The kernel compares the bits of floats"
tasks:
  # CUDA
  - {path: cuda/sglang_silu_and_mul.py, name: sglang_cuda_silu_and_mul, sizes: {N: 72}}
  - {path: cuda/sglang_silu_and_mul.py, name: sglang_cuda_silu_and_mul_two_blocks, sizes: {T: 3, N: 688}}
  - {path: cuda/sglang_moe_activation.py, name: sglang_cuda_moe_activation}
  - path: cuda/sglang_moe_activation.py
    name: sglang_cuda_moe_activation_two_blocks
    sizes: {N: 352}
  - {path: cuda/sglang_rmsnorm.py, name: sglang_cuda_rmsnorm, sizes: {T: 3, N: 1040}}
  - {path: cuda/sglang_rmsnorm.py, name: sglang_cuda_rmsnorm_strided, sizes: {T: 2, N: 1040, GAP: 16}}
  - {path: cuda/sglang_fused_add_rmsnorm.py, name: sglang_cuda_fused_add_rmsnorm, sizes: {T: 3, N: 96}}
  - path: cuda/sglang_fused_add_rmsnorm.py
    name: sglang_cuda_fused_add_rmsnorm_strided
    sizes: {T: 2, N: 96, GAP: 16}
  - path: cuda/sglang_qknorm.py
    name: sglang_cuda_qknorm
    sizes: {Q: 3, KV: 1, T: 1}
    matrix: {D: [64, 128, 512]}
  - {path: cuda/sglang_qknorm.py, name: sglang_cuda_qknorm_odd_rows, sizes: {Q: 2, KV: 1, T: 1}}
  - path: cuda/sglang_qknorm.py
    name: sglang_cuda_qknorm_strided
    sizes: {T: 2, Q: 2, KV: 1, D: 64, GAP: 1}
  - {path: cuda/sglang_eh_norm.py, name: sglang_cuda_eh_norm}
  - {path: cuda/sglang_eh_norm.py, name: sglang_cuda_eh_norm_strided, sizes: {GAP: 16}}
  - path: cuda/sglang_grouped_gemma_rmsnorm.py
    name: sglang_cuda_grouped_gemma_rmsnorm
    sizes: {GROUP: 1024, N: 2048, T: 1}
  - {path: cuda/sglang_grouped_gemma_rmsnorm.py, name: sglang_cuda_grouped_gemma_rmsnorm_one_warp}
  - {path: cuda/sglang_rope.py, name: sglang_cuda_rope, sizes: {Q: 3, KV: 1, D: 64, NEOX: false}}
  - {path: cuda/sglang_rope.py, name: sglang_cuda_rope_neox, sizes: {T: 3, Q: 2, KV: 1, D: 64}}
  - {path: cuda/sglang_rope_and_store.py, name: sglang_cuda_rope_and_store}
  - path: cuda/sglang_rope_and_store.py
    name: sglang_cuda_rope_and_store_two_kv_heads
    sizes: {T: 3, Q: 6, KV: 2}
  - {path: cuda/sglang_store_cache.py, name: sglang_cuda_store_cache, sizes: {N: 128}}
  - path: cuda/sglang_store_cache.py
    name: sglang_cuda_store_cache_padded
    sizes: {T: 4, N: 128, PADDING: 2}
  - {path: cuda/sglang_concat_mla_q.py, name: sglang_cuda_concat_mla_q}
  - {path: cuda/sglang_concat_mla_q.py, name: sglang_cuda_concat_mla_q_one_token, sizes: {T: 1, H: 1}}
  - {path: cuda/sglang_fixup_zero_kv.py, name: sglang_cuda_fixup_zero_kv}
  - path: cuda/sglang_fixup_zero_kv.py
    name: sglang_cuda_fixup_zero_kv_long
    sizes: {H: 4, D: 8}
    search: {T: 3..163840, H: 128, D: 128}
  - {path: cuda/sglang_fixup_zero_kv.py, name: sglang_cuda_fixup_zero_kv_unaligned, sizes: {T: 3, H: 5, D: 3}}
  - {path: cuda/sglang_conv1d_prefill.py, name: sglang_cuda_conv1d_prefill, matrix: {L: [10, 1025]}}
  - {path: cuda/sglang_conv1d_prefill.py, name: sglang_cuda_conv1d_prefill_narrow, sizes: {W: 2, L: 1}}
  - {path: cuda/sglang_conv1d_decode.py, name: sglang_cuda_conv1d_decode, matrix: {L: [1, 4]}}
  - {path: cuda/sglang_conv1d_decode.py, name: sglang_cuda_conv1d_decode_narrow, sizes: {C: 3, W: 2, L: 2}}
  - {path: cuda/sglang_topk_sum.py, name: sglang_cuda_topk_sum, matrix: {MASKED: [false, true]}}
  - path: cuda/sglang_topk_sum.py
    name: sglang_cuda_topk_sum_one_expert
    sizes: {T: 2, K: 1, N: 8, MASKED: true}
  - {path: cuda/sglang_topk_sum.py, name: sglang_cuda_topk_sum_wide, sizes: {T: 1, K: 2, N: 2056}}
  - {path: cuda/sglang_moe_combine.py, name: sglang_cuda_moe_combine}
  - {path: cuda/sglang_moe_combine.py, name: sglang_cuda_moe_combine_narrow, sizes: {T: 3, N: 7}}
  - {path: cuda/sglang_hadamard.py, name: sglang_cuda_hadamard}
  - {path: cuda/sglang_hadamard.py, name: sglang_cuda_hadamard_one_thread, sizes: {T: 3, N: 8}}
  - {path: cuda/sglang_per_token_fp8_quant.py, name: sglang_cuda_per_token_fp8_quant}
  - {path: cuda/sglang_gemv.py, name: sglang_cuda_gemv}
  - {path: cuda/sglang_gemv.py, name: sglang_cuda_gemv_idle_warps, sizes: {K: 1024, N: 12}}
  - {path: cuda/sglang_qknorm_rope.py, name: sglang_cuda_qknorm_rope}
  - path: cuda/sglang_qknorm_rope.py
    name: sglang_cuda_qknorm_rope_long
    sizes: {T: 1, D: 128}
    search: {T: 1..262144, Q: 64, KV: 4}
  - {path: cuda/sglang_qknorm_rope.py, name: sglang_cuda_qknorm_rope_ragged, sizes: {T: 3, Q: 2}}

  # Triton

  # Activations
  - quickstart/sglang_gelu_and_mul.py
  - {path: quickstart/sglang_gelu_and_mul.py, sizes: {T: 2, D: 64, dtype: float32}}
  - {path: ranges/sglang_swiglu_oai.py, sizes: {D: 200}, search: {T: 1..131072, D: 3072}}
  - {path: ranges/sglang_swiglu_oai.py, sizes: {T: 1, D: 260, LIMIT: 0.0}}
  - {path: ranges/sglang_softcap.py, sizes: {V: 600}, search: {T: 1..16384, V: 256000}}
  - {path: sglang/activations/sglang_softcap_to_fp32.py, matrix: {CAP: [30.0, 0.0]}}
  - {path: sglang/activations/sglang_softcap_gathered.py, matrix: {CAP: [30.0, 0.0]}}
  - path: sglang/activations/sglang_sigmoid_mul.py
    sizes: {IN_PLACE: true}
    search: {T: 1..131072, H: 32, D: 256}
  - {path: sglang/activations/sglang_sigmoid_mul.py, sizes: {T: 1, D: 344}}
  - sglang/activations/sglang_sigmoid_row_gate.py
  - {path: sglang/activations/sglang_sigmoid_row_gate.py, sizes: {T: 3, N: 64}}
  - {path: sglang/activations/sglang_shared_expert_gate.py, matrix: {ADD: [true, false]}}
  - sglang/activations/sglang_expert_act_and_mul.py
  - path: sglang/activations/sglang_expert_act_and_mul.py
    name: sglang_large_expert_act_and_mul
    search: {T: 1..131072, TOP: 6, D: 2048}
  - path: sglang/activations/sglang_expert_act_and_mul.py
    sizes: {D: 40, LIMIT: 10.0, REMOTE: true}
    matrix: {ACTIVATION: [silu, gelu]}
  - sglang/activations/sglang_masked_silu_and_mul.py
  - {path: sglang/activations/sglang_masked_silu_and_mul.py, sizes: {E: 4, ROWS: 34, D: 4}}
  - sglang/activations/sglang_masked_relu2.py
  - {path: sglang/activations/sglang_masked_relu2.py, sizes: {ROWS: 66, D: 4}}

  # Norms
  - {path: quickstart/sglang_rms_norm.py, sizes: {N: 200}, search: {T: 1..131072, N: 8192}}
  - {path: quickstart/sglang_rms_norm.py, sizes: {T: 3, N: 64, dtype: float32}}
  - {path: ranges/sglang_dual_rms_norm.py, sizes: {N: 72}}
  - {path: ranges/sglang_dual_rms_norm.py, sizes: {T: 3, N: 32, dtype: float32}}
  - {path: ranges/sglang_rms_norm_residual.py, sizes: {N: 200}}
  - {path: ranges/sglang_rms_norm_residual.py, sizes: {T: 3, N: 32, GAP: 5}}
  - sglang/norms/sglang_dual_rms_norm_residual.py
  - {path: sglang/norms/sglang_dual_rms_norm_residual.py, sizes: {T: 3, N: 16, GAP: 8}}
  - {path: sglang/norms/sglang_qkv_rms_norm.py, search: {T: 1..131072, QH: 32, KH: 16, D: 256}}
  - {path: sglang/norms/sglang_qkv_rms_norm.py, sizes: {T: 257, QH: 1, D: 2}}
  - sglang/norms/sglang_rms_norm_fp32.py
  - {path: sglang/norms/sglang_rms_norm_fp32.py, sizes: {T: 3, N: 16, DTYPE: float32}}
  - {path: sglang/norms/sglang_invariant_rms_norm.py, search: {T: 1..131072, N: 7168}}
  - {path: sglang/norms/sglang_invariant_rms_norm.py, sizes: {T: 3, N: 40}}
  - sglang/norms/sglang_invariant_add_rms_norm.py
  - {path: sglang/norms/sglang_invariant_add_rms_norm.py, sizes: {N: 40, ADDEND: false}}
  - {path: sglang/norms/sglang_invariant_mean.py, matrix: {DIM: [0, 1]}, sizes: {N: 20}}
  - {path: sglang/norms/sglang_l2_norm.py, search: {T: 1..131072, H: 64, D: 128}}
  - {path: sglang/norms/sglang_l2_norm.py, sizes: {T: 2, H: 1, D: 520}}
  - {path: sglang/norms/sglang_l2_norm.py, sizes: {T: 1, H: 2, D: 1024}}
  - {path: sglang/norms/sglang_gated_group_norm.py, search: {T: 1..131072, N: 16384, GROUP: 2048}}
  - {path: sglang/norms/sglang_gated_group_norm.py, sizes: {GATE_LAST: false, RMS: false}}
  - sglang/norms/sglang_sigmoid_gated_norm.py
  - {path: sglang/norms/sglang_sigmoid_gated_norm.py, sizes: {T: 2, H: 1, D: 520}}
  - path: sglang/norms/sglang_sigmoid_gated_norm.py
    sizes: {T: 2, D: 8, RESIDUAL: true, SLICED: true}
  - {path: sglang/norms/sglang_sigmoid_gated_norm.py, sizes: {T: 2, H: 1, D: 513, RESIDUAL: true}}

  # Rotary embeddings
  - {path: sglang/rotary/sglang_interleaved_mrope.py, matrix: {NEOX: [true, false]}}
  - path: sglang/rotary/sglang_interleaved_mrope.py
    name: sglang_partial_mrope
    sizes: {D: 256, ROTARY: 64}
  - {path: sglang/rotary/sglang_ernie_rope.py, matrix: {NEOX: [true, false]}}
  - path: sglang/rotary/sglang_gemma_norm_rope.py
    search: {T: 1..131072, QH: 32, KH: 2, D: 256, ROTARY: 64}
  - {path: sglang/rotary/sglang_gemma_norm_rope.py, sizes: {QH: 6, KH: 2, D: 8, ROTARY: 8}}
  - sglang/rotary/sglang_positions.py
  - {path: sglang/rotary/sglang_positions.py, sizes: {LONG: 5, CACHED: false}}

  # KV caches and their allocators
  - quickstart/sglang_cache_store.py
  - sglang/cache/sglang_window_store.py
  - sglang/cache/sglang_alloc_extend.py
  - {path: sglang/cache/sglang_alloc_extend.py, sizes: {PAGE: 1}}
  - {path: sglang/cache/sglang_alloc_decode.py, matrix: {B: [9, 260]}}
  - {path: sglang/cache/sglang_free_window_pages.py, matrix: {PAGE: [4, 6]}}
  - {path: sglang/cache/sglang_last_slot.py, matrix: {SAFE: [false, true]}}
  - path: sglang/cache/sglang_last_slot.py
    sizes: {B: 7, dtype: int32}
    matrix: {SAFE: [false, true]}
  - {path: sglang/cache/sglang_kv_indices.py, matrix: {BLOCKS: [1, 3]}}
  - sglang/cache/sglang_prefix_chunk_indices.py
  - {path: sglang/cache/sglang_prefix_chunk_indices.py, sizes: {LONG: 512}}
  - sglang/cache/sglang_flashmla_pages.py
  - {path: sglang/cache/sglang_flashmla_pages.py, sizes: {LONG: 4100, PAGE: 32}}
  - {path: sglang/cache/sglang_draft_slots.py, matrix: {BRANCHES: [1, 65]}}
  - {path: sglang/cache/sglang_verify_slots.py, matrix: {UNIFORM: [true, false]}}
  - sglang/cache/sglang_verify_virtual_slots.py
  - sglang/cache/sglang_front_slots.py
  - sglang/cache/sglang_unified_indices.py
  - {path: sglang/cache/sglang_unified_indices.py, sizes: {LONG: 0}}
  - sglang/cache/sglang_mla_store.py
  - {path: sglang/cache/sglang_mla_store.py, sizes: {ROTARY: 0, RANKS: 1}}
  - {path: sglang/cache/sglang_mla_store_paged.py, matrix: {ROTARY: [3, 0]}}
  - {path: sglang/cache/sglang_mla_store_fp8.py, matrix: {LATENT: [128, 120]}}
  - sglang/cache/sglang_mla_store_scales.py
  - {path: sglang/cache/sglang_mla_store_scales.py, sizes: {LATENT: 126}}
  - {path: sglang/cache/sglang_mla_load.py, matrix: {ROTARY: [64, 0]}}
  - path: sglang/cache/sglang_mla_load.py
    sizes: {LATENT: 32, GAP: 16, dtype: float8_e4m3fn}
    matrix: {ROTARY: [16, 0]}
  - {path: sglang/cache/sglang_copy_rows.py, matrix: {SCATTER: [false, true]}}
  - sglang/cache/sglang_embedding_shard.py
  - {path: sglang/cache/sglang_embedding_shard.py, sizes: {N: 1030}}

  # Quantisation
  - sglang/quantisation/sglang_group_quant_fp8.py
  - path: sglang/quantisation/sglang_group_quant_fp8.py
    sizes: {BY_COLUMN: true}
    search: {T: 1..131072, N: 18432, GROUP: 128}
  - {path: sglang/quantisation/sglang_group_quant_fp8.py, sizes: {T: 2, GROUP: 16}}
  - path: sglang/quantisation/sglang_group_quant_fp8.py
    sizes: {GROUP: 16, BY_COLUMN: true, ALIGNED: true}
  - sglang/quantisation/sglang_block_quant_fp8.py
  - path: sglang/quantisation/sglang_block_quant_fp8.py
    sizes: {M: 5, N: 8, ROWS: 3, COLUMNS: 4, TRANSPOSED: true}
  - {path: sglang/quantisation/sglang_static_quant_fp8.py, matrix: {REPEAT: [false, true]}}
  - sglang/quantisation/sglang_cast_fp8.py
  - path: sglang/quantisation/sglang_cast_fp8.py
    name: sglang_large_cast_fp8
    search: {T: 1..131072, H: 128, D: 128}
  - {path: sglang/quantisation/sglang_mla_pack_fp8.py, matrix: {T: [5, 17]}}
  - path: sglang/quantisation/sglang_mla_pack_fp8.py
    name: sglang_large_mla_pack_fp8
    search: {T: 2048..131072, H: 128, D: 128}
  - {path: sglang/quantisation/sglang_mla_pack_fp8.py, sizes: {T: 2, H: 1}}
  - sglang/quantisation/sglang_tensor_quant_fp8.py
  - sglang/quantisation/sglang_silu_and_mul_quant.py
  - {path: sglang/quantisation/sglang_silu_and_mul_quant.py, sizes: {T: 3, D: 16, TRANSPOSED: true}}
  - sglang/quantisation/sglang_masked_silu_and_mul_quant.py
  - path: sglang/quantisation/sglang_masked_silu_and_mul_quant.py
    sizes: {D: 12, GROUP: 4, LIMIT: 7.0}
  - sglang/quantisation/sglang_token_quant_int8.py
  - {path: sglang/quantisation/sglang_token_quant_int8.py, sizes: {T: 3, N: 8, SUMMED: true}}
  - sglang/quantisation/sglang_group_quant_int8.py
  - {path: sglang/quantisation/sglang_group_quant_int8.py, sizes: {T: 3, GROUP: 8}}
  - sglang/quantisation/sglang_dequant_fp8.py
  - {path: sglang/quantisation/sglang_dequant_fp8.py, sizes: {T: 3, N: 64, GAP: 1}}
  - sglang/quantisation/sglang_dequant_int8.py
  - {path: sglang/quantisation/sglang_dequant_int8.py, sizes: {M: 5, N: 256}}
  - sglang/quantisation/sglang_dequant_awq.py
  - {path: sglang/quantisation/sglang_dequant_awq.py, sizes: {K: 40, N: 8, GROUP: 40}}
  - sglang/quantisation/sglang_align_scales.py
  - {path: sglang/quantisation/sglang_align_scales.py, sizes: {T: 8, GROUPS: 4, BY_COLUMN: true}}

  # Matrix products
  - {path: ranges/sglang_scaled_mm.py, sizes: {N: 6, K: 20}}
  - sglang/gemm/sglang_scaled_mm_bias.py
  - {path: sglang/gemm/sglang_block_matmul.py, matrix: {INT8: [false, true]}}
  - path: sglang/gemm/sglang_block_matmul.py
    sizes: {T: 65, N: 2, K: 32}
    matrix: {INT8: [false, true]}
  - sglang/gemm/sglang_invariant_matmul.py
  - path: sglang/gemm/sglang_invariant_matmul.py
    name: sglang_ragged_invariant_matmul
    sizes: {T: 3}
  - sglang/gemm/sglang_invariant_bmm.py
  - {path: sglang/gemm/sglang_invariant_bmm.py, name: sglang_ragged_invariant_bmm, sizes: {T: 3}}

  # Mixtures of experts
  - sglang/moe/sglang_hash_router.py
  - {path: sglang/moe/sglang_hash_router.py, sizes: {SHARED: 2}}
  - {path: sglang/moe/sglang_softmax_router.py, sizes: {TOP: 2}}
  - {path: sglang/moe/sglang_softmax_router.py, sizes: {T: 1, N: 4, TOP: 3}}
  - sglang/moe/sglang_sigmoid_router.py
  - sglang/moe/sglang_grouped_router.py
  - {path: sglang/moe/sglang_append_shared_experts.py, sizes: {SHARED: 3}}
  - {path: sglang/moe/sglang_append_shared_experts.py, sizes: {T: 3, TOP: 4, PADDING: 1}}
  - {path: sglang/moe/sglang_mask_padding.py, matrix: {RANKS: [1, 3]}}
  - {path: sglang/moe/sglang_mask_padding.py, sizes: {T: 2050, TOP: 1}}
  - {path: sglang/moe/sglang_mask_padding.py, sizes: {TOP: 4, RANKS: 3, GAP: 2}}
  - sglang/moe/sglang_align_small_batch.py
  - path: sglang/moe/sglang_align_small_batch.py
    sizes: {T: 4, TOP: 2, BLOCK: 3, COUNT_REMOTE: true}
  - sglang/moe/sglang_sorted_rows.py
  - {path: sglang/moe/sglang_sorted_rows.py, sizes: {T: 175}}
  - {path: sglang/moe/sglang_dispatch_tokens.py, matrix: {BACKEND: [cutlass, deepep]}}
  - {path: sglang/moe/sglang_dispatch_tokens.py, sizes: {N: 40, SCALED: true}}
  - {path: sglang/moe/sglang_dispatch_tokens.py, sizes: {TOP: 1, N: 40, BACKEND: deepep}}
  - {path: sglang/moe/sglang_fused_moe.py, matrix: {FORMAT: [bf16, int8, fp8]}}
  - {path: sglang/moe/sglang_fused_moe_gptq.py, matrix: {BITS: [4, 8]}}
  - path: sglang/moe/sglang_combine_tokens.py
    matrix: {BACKEND: [cutlass, deepgemm, deepep, gather]}
  - {path: sglang/moe/sglang_combine_tokens.py, sizes: {BACKEND: gather, SCALE: 1.0}}
  - path: sglang/moe/sglang_combine_tokens.py
    sizes: {T: 2, TOP: 1, N: 520, SCALE: 1.0}
    matrix: {BACKEND: [cutlass, deepgemm, deepep]}
  - path: sglang/moe/sglang_combine_tokens.py
    sizes: {T: 2, TOP: 1, N: 1024, BACKEND: gather}
    matrix: {SCALE: [1.0, 2.5]}
  - {path: sglang/moe/sglang_sum_experts.py, search: {T: 1..131072, TOP: 8, N: 7168}}
  - {path: sglang/moe/sglang_sum_experts.py, sizes: {T: 1, TOP: 2, N: 2050}}
  - sglang/moe/sglang_weighted_sum.py
  - {path: sglang/moe/sglang_weighted_sum.py, sizes: {T: 3, N: 8, MAPPED: true}}
  - sglang/moe/sglang_identity_experts.py
  - path: sglang/moe/sglang_identity_experts.py
    name: sglang_ragged_identity_experts
    sizes: {N: 300}

  # Attention
  - {path: sglang/attention/sglang_prefill_attention.py, sizes: {QH: 4, KH: 2}}
  - {path: sglang/attention/sglang_prefill_attention.py, sizes: {CAUSAL: false}}
  - {path: sglang/attention/sglang_extend_attention.py, sizes: {QH: 4, KH: 2}}
  - {path: sglang/attention/sglang_extend_attention.py, sizes: {QH: 1, CACHED: 66}}
  - path: sglang/attention/sglang_extend_attention.py
    sizes: {QH: 1, WINDOW: 3, CAP: 30.0, SINKS: true}
  - {path: sglang/attention/sglang_extend_attention.py, sizes: {QH: 1, TEMPERATURE: 4}}
  - {path: sglang/attention/sglang_unified_extend_attention.py, sizes: {QH: 6, KH: 2, WINDOW: 3}}
  - path: sglang/attention/sglang_unified_extend_attention.py
    name: sglang_unified_extend_temperature
    sizes: {QH: 1, TEMPERATURE: 4}
  - {path: quickstart/sglang_decode_attention.py, sizes: {LONG: 69, H: 2, D: 8}}
  - sglang/attention/sglang_grouped_decode_attention.py
  - path: sglang/attention/sglang_grouped_decode_attention.py
    sizes: {LONG: 5, QH: 34, PAGE: 4, CAP: 30.0, SINKS: true}
  - path: sglang/attention/sglang_grouped_decode_attention.py
    sizes: {LONG: 5, QH: 3, KH: 1, D: 288, DV: 256, MLA: true}
  - path: sglang/attention/sglang_grouped_decode_attention.py
    sizes: {LONG: 5, QH: 2, KH: 2, D: 12, DV: 6, PAGE: 4, CAP: 30.0, SINKS: true}
  - {path: quickstart/sglang_merge_states.py, search: {T: 1..131072, H: 128, D: 128}}
  - empty_states/sglang_merge_empty.py
  - {path: sglang/attention/sglang_merge_ranks.py, matrix: {NATURAL: [true, false]}}
  - {path: sglang/attention/sglang_weigh_rank.py, sizes: {NATURAL: false}}
  - {path: sglang/attention/sglang_weigh_rank.py, sizes: {RANKS: 2, T: 3, H: 1}}
  - sglang/attention/sglang_merge_empty_ranks.py
  - sglang/attention/sglang_pad_queries.py
  - {path: sglang/attention/sglang_pad_queries.py, sizes: {H: 65, D: 3}}
  - sglang/attention/sglang_unpad_outputs.py
  - {path: sglang/attention/sglang_unpad_outputs.py, sizes: {H: 65, D: 3}}
  - sglang/attention/sglang_pad_sequences.py
  - {path: sglang/attention/sglang_pad_sequences.py, sizes: {LONG: 4, N: 1}}
  - sglang/attention/sglang_visible_keys.py
  - {path: sglang/attention/sglang_visible_keys.py, sizes: {LONG: 8}}

  # Sampling and speculative decoding
  - sglang/sampling/sglang_token_bitmask.py
  - {path: sglang/sampling/sglang_token_bitmask.py, sizes: {T: 4, V: 32, CHOSEN: true}}
  - sglang/sampling/sglang_logit_bias.py
  - {path: sglang/sampling/sglang_logit_bias.py, sizes: {ROWS: 1, TRANSPOSED: true}}
  - {path: sglang/sampling/sglang_temperature_softmax.py, sizes: {T: 2}}
  - sglang/sampling/sglang_draft_softmax.py
  - {path: sglang/sampling/sglang_draft_softmax.py, sizes: {T: 3, V: 8, TEMPERED: false}}
  - sglang/sampling/sglang_invariant_log_softmax.py
  - {path: sglang/sampling/sglang_invariant_log_softmax.py, sizes: {T: 1, V: 1030}}
  - sglang/sampling/sglang_logsumexp.py
  - {path: sglang/sampling/sglang_logsumexp.py, sizes: {T: 3, V: 8, TRANSPOSED: true}}
  - sglang/sampling/sglang_top_k_renorm.py
  - {path: sglang/sampling/sglang_top_k_renorm.py, sizes: {T: 3, V: 4, K: 1}}
  - sglang/sampling/sglang_top_p_renorm.py
  - sglang/sampling/sglang_accept_drafts.py
  - {path: sglang/sampling/sglang_accept_drafts.py, sizes: {DRAFTS: 3}}
  - sglang/sampling/sglang_bonus_tokens.py
  - {path: sglang/sampling/sglang_bonus_tokens.py, sizes: {STEPS: 1}}
  - sglang/sampling/sglang_accepted_slots.py
  - {path: sglang/sampling/sglang_accepted_slots.py, sizes: {IDLE: 7}}
  - sglang/sampling/sglang_shift_tokens.py
  - {path: sglang/sampling/sglang_shift_tokens.py, sizes: {LONG: 4100}}
  - sglang/sampling/sglang_gather_draft_state.py
  - {path: sglang/sampling/sglang_gather_draft_state.py, sizes: {TOP: 1, N: 0}}

  # State-space models and linear attention
  - {path: sglang/recurrent/sglang_conv_prefill.py, matrix: {WIDTH: [4, 2]}}
  - {path: sglang/recurrent/sglang_conv_decode.py, matrix: {T: [1, 4]}}
  - sglang/recurrent/sglang_mamba_decode.py
  - {path: sglang/recurrent/sglang_mamba_decode.py, sizes: {T: 2, TIED: false}}
  - sglang/recurrent/sglang_mamba_prefill.py
  - path: sglang/recurrent/sglang_mamba_prefill.py
    sizes: {LONG: 1, D: 1, N: 1, GROUPS: 2, BIAS: true}
  - {path: sglang/recurrent/sglang_mamba_prefill.py, sizes: {LONG: 6, H: 1, N: 2, CONTINUED: true}}
  - sglang/recurrent/sglang_delta_gates.py
  - {path: sglang/recurrent/sglang_delta_gates.py, sizes: {T: 3, H: 8, SHARPNESS: 2.0}}
  - sglang/recurrent/sglang_delta_rule.py
  - path: sglang/recurrent/sglang_delta_rule.py
    sizes: {LONG: 2, H: 2, VH: 2, K: 2, V: 33, FRESH: true}
  - {path: sglang/recurrent/sglang_delta_rule_update.py, matrix: {CHUNKED: [false, true]}}
  - {path: sglang/recurrent/sglang_delta_rule_update.py, sizes: {LONG: 2, H: 2, VH: 2, K: 2, V: 33}}
  - {path: sglang/recurrent/sglang_delta_rule_decode.py, matrix: {KDA: [false, true]}}
  - path: sglang/recurrent/sglang_delta_rule_decode.py
    sizes: {H: 1, VH: 3, K: 2, V: 33}
    matrix: {KDA: [false, true]}
  - sglang/recurrent/sglang_delta_rule_gated_update.py
  - path: sglang/recurrent/sglang_delta_rule_gated_update.py
    sizes: {H: 2, VH: 6, K: 2, V: 2, PADDING: true}
  - {path: sglang/recurrent/sglang_chunk_cumsum.py, matrix: {FEATURES: [0, 3]}}
  - path: sglang/recurrent/sglang_chunk_cumsum.py
    sizes: {LONG: 17, H: 1, FEATURES: 2, REVERSE: true}
  - sglang/recurrent/sglang_prepare_qkv.py
  - {path: sglang/recurrent/sglang_prepare_qkv.py, sizes: {T: 3, H: 2, VH: 6, D: 4}}
  - sglang/recurrent/sglang_lightning_decode.py
  - {path: sglang/recurrent/sglang_lightning_decode.py, sizes: {H: 1, D: 64}}

  # LoRA
  - sglang/lora/sglang_lora_shrink.py
  - path: sglang/lora/sglang_lora_shrink.py
    sizes: {LONG: 2, K: 260, RANK: 2, SLICES: 1, SHUFFLED: true}
  - sglang/lora/sglang_lora_chunked_shrink.py
  - {path: sglang/lora/sglang_lora_chunked_shrink.py, sizes: {K: 260, RANK: 2, SPLITS: 2}}
  - {path: sglang/lora/sglang_lora_chunked_shrink.py, sizes: {K: 260, RANK: 2, SLICES: 1}}
  - {path: sglang/lora/sglang_lora_chunked_shrink.py, sizes: {SPLITS: 3}}
  - sglang/lora/sglang_lora_expand.py
  - {path: sglang/lora/sglang_lora_expand.py, sizes: {LONG: 2, N: 258, RANK: 2, SHUFFLED: true}}
  - {path: sglang/lora/sglang_lora_expand_qkv.py, sizes: {SHUFFLED: true}}
  - {path: sglang/lora/sglang_lora_expand_qkv.py, sizes: {LONG: 17, Q: 4, KV: 2, RANK: 18}}
  - sglang/lora/sglang_lora_expand_gate_up.py
  - path: sglang/lora/sglang_lora_expand_gate_up.py
    sizes: {LONG: 17, N: 3, RANK: 18, SHUFFLED: true}
  - {path: sglang/lora/sglang_lora_chunked_expand.py, matrix: {FLAT: [false, true]}}
  - {path: sglang/lora/sglang_lora_embedding.py, matrix: {BACKEND: [segments, chunked, tokens]}}
  - path: sglang/lora/sglang_lora_embedding.py
    sizes: {RANK: 4, ADDED: 4}
    matrix: {BACKEND: [segments, tokens]}
  - {path: sglang/lora/sglang_lora_embedding.py, sizes: {RANK: 256, BACKEND: chunked}}
