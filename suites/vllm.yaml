# Unmodified kernels of vLLM, each against a model-written reference.
format: 1
libraries:
  vllm:
    pypi: vllm
    version: 0.35.0
    sha256: 758a8282ddf63ef398bed8a94f4721f7030c97b87a9224ff3fae7039d83a538a
waivers:
  - task: vllm_cuda_merge_attn_states_long
    kind: unwritten-output
    reason: "A 32-bit row offset wraps past 262144 tokens of 128 heads in one batch"
  - task: vllm_cuda_moe_align
    kind: barrier-divergence
    reason: "Whole warps wait at different __syncthreads: undefined in CUDA C++, and benign on today's GPUs"
  - task: vllm_cuda_situ_and_mul_quant_pipelined
    kind: data-race
    reason: "Lanes read each other's cp.async with no __syncwarp; only vLLM's tests call this op"
  - task: vllm_cuda_rms_norm_unaligned
    kind: misaligned-access
    reason: "It loads 16 bytes at a time whatever the row stride is; no model is known to pass such a stride"
  - task: vllm_cuda_moe_align_many_experts
    verdict: unsupported
    reason: "A token's place is the result of an atomic add, which depends on the schedule"
  - task: vllm_cuda_topk_softmax
    verdict: unsupported
    reason: "An array's index depends on an argmax of floats"
  - task: vllm_logit_bias_of_*
    kind: data-race
    reason: "No barrier separates the bias from the allowed tokens or the ban on stop tokens"
  - task: vllm_grammar_mask_large
    kind: integer-overflow
    reason: "A row's offset wraps at 32 bits, from 2^31 logits in a batch"
  - task: vllm_count_nans_large
    kind: integer-overflow
    reason: "A row's offset wraps at 32 bits, from 2^31 logits in a batch"
  - task: vllm_batched_matmul_large
    kind: integer-overflow
    reason: "A batch's offset stays in 32 bits where the other offsets are widened"
  - task: vllm_batched_matmul_ragged
    kind: false-hint
    reason: "A partial tile is declared contiguous after its tail is set to 0; its accesses are masked"
  - task: vllm_persistent_matmul_ragged
    kind: false-hint
    reason: "A partial tile is declared contiguous after its tail is set to 0; those results are not stored"
  - task: vllm_decode_wide_groups
    kind: wrong-value
    reason: "Wrong KV head for several groups of 24; vLLM's callers have one KV head"
  - task: vllm_scaled_mm_ragged
    kind: uninitialized-read
    reason: "The tail of K is loaded with no fill, so the sum relies on masked lanes being zero"
  - task: vllm_lora_expand_ragged
    kind: false-hint
    reason: "Columns that wrap around are declared contiguous; those results are not stored"
  - task: vllm_layer_norm
    verdict: unsupported
    reason: "It computes on a float's bits"
  - task: vllm_gumbel
    verdict: unsupported
    reason: "Its argmax is over floats that may be NaN"
  - task: vllm_rejection_sample
    verdict: unsupported
    reason: "An address depends on an argmax of floats"
  - task: vllm_chunked_*
    verdict: unsupported
    reason: "The autotuners can choose in more than 64 ways"
  - task: vllm_identity_experts_ragged
    kind: wrong-value
    reason: "Columns past the last multiple of 256 are not computed"
tasks:
  # CUDA
  - path: cuda/vllm_silu_and_mul.py
    name: vllm_cuda_silu_and_mul
    sizes: {N: 72}
    search: {T: 1..262144, N: 28672}
  - {path: cuda/vllm_silu_and_mul.py, name: vllm_cuda_silu_and_mul_scalar, sizes: {N: 37}}
  - path: cuda/vllm_activations.py
    name: vllm_cuda_activations
    sizes: {N: 48}
    matrix: {OP: [gelu_tanh_and_mul, gelu_new]}
  - {path: cuda/vllm_activations.py, name: vllm_cuda_activations_scalar, sizes: {OP: gelu_new, N: 37}}
  - path: cuda/vllm_gated_activations.py
    name: vllm_cuda_gated_activations
    sizes: {N: 40}
    matrix: {OP: [fatrelu_and_mul, situ_and_mul]}
  - {path: cuda/vllm_gated_activations.py, name: vllm_cuda_swigluoai}
  - path: cuda/vllm_gated_activations.py
    name: vllm_cuda_gated_activations_scalar
    sizes: {OP: fatrelu_and_mul, N: 37}
  - path: cuda/vllm_gated_activations.py
    name: vllm_cuda_gated_activations_situ_scalar
    sizes: {OP: situ_and_mul, N: 37}
  - {path: cuda/vllm_gated_activations.py, name: vllm_cuda_gated_activations_oai_vector, sizes: {N: 48}}
  - path: cuda/vllm_masked_moe_activation.py
    name: vllm_cuda_masked_moe_activation
    matrix: {OP: [silu, situ, swigluoai]}
  - path: cuda/vllm_masked_moe_activation.py
    name: vllm_cuda_masked_flat_activation
    sizes: {BATCHED: false}
    matrix: {OP: [swiglustep, relu2_no_mul]}
  - path: cuda/vllm_masked_moe_activation.py
    name: vllm_cuda_masked_flat_activation_gated
    sizes: {BATCHED: false}
    matrix: {OP: [situ, swigluoai]}
  - path: cuda/vllm_masked_moe_activation.py
    name: vllm_cuda_masked_moe_activation_others
    matrix: {OP: [swiglustep, relu2_no_mul]}
  - path: cuda/vllm_masked_moe_activation.py
    name: vllm_cuda_masked_moe_activation_wide
    sizes: {T: 2, N: 259}
  - {path: cuda/vllm_situ_and_mul_quant.py, name: vllm_cuda_situ_and_mul_quant, sizes: {N: 128}}
  - {path: cuda/vllm_situ_and_mul_quant.py, name: vllm_cuda_situ_and_mul_quant_pipelined}
  - {path: cuda/vllm_soft_cap.py, name: vllm_cuda_soft_cap}
  - {path: cuda/vllm_soft_cap.py, name: vllm_cuda_soft_cap_odd, sizes: {T: 3, V: 13}}
  - {path: cuda/vllm_rms_norm.py, name: vllm_cuda_rms_norm, matrix: {N: [520, 101]}}
  - {path: cuda/vllm_rms_norm.py, name: vllm_cuda_rms_norm_strided, sizes: {N: 72, GAP: 8}}
  - {path: cuda/vllm_rms_norm.py, name: vllm_cuda_rms_norm_unaligned, sizes: {N: 72, GAP: 3}}
  - {path: cuda/vllm_fused_add_rms_norm.py, name: vllm_cuda_fused_add_rms_norm, matrix: {N: [72, 37]}}
  - path: cuda/vllm_fused_add_rms_norm.py
    name: vllm_cuda_fused_add_rms_norm_strided
    sizes: {N: 72, GAP: 8}
  - path: cuda/vllm_rms_norm_fp8_quant.py
    name: vllm_cuda_rms_norm_fp8_quant
    matrix: {RESIDUAL: [false, true]}
  - path: cuda/vllm_rms_norm_fp8_quant.py
    name: vllm_cuda_rms_norm_fp8_quant_scalar
    sizes: {N: 37, RESIDUAL: true}
  - {path: cuda/vllm_rms_norm_fp8_quant.py, name: vllm_cuda_rms_norm_fp8_quant_odd, sizes: {N: 37}}
  - path: cuda/vllm_rotary_embedding.py
    name: vllm_cuda_rotary_embedding
    sizes: {Q: 3, KV: 1, D: 32, ROTARY: 16, POSITIONS: 8}
    matrix: {NEOX: [true, false]}
  - path: cuda/vllm_rotary_embedding_out.py
    name: vllm_cuda_rotary_embedding_out
    matrix: {NEOX: [true, false]}
  - path: cuda/vllm_rotary_embedding_out.py
    name: vllm_cuda_rotary_embedding_out_whole_heads
    sizes: {T: 1, Q: 6, KV: 2, D: 16}
  - path: cuda/vllm_fused_qk_norm_rope.py
    name: vllm_cuda_fused_qk_norm_rope
    sizes: {Q: 3, KV: 2, D: 64, ROTARY: 32, POSITIONS: 8}
    matrix: {PER_WARP: [1, 4]}
  - path: cuda/vllm_fused_qk_norm_rope.py
    name: vllm_cuda_fused_qk_norm_rope_whole_heads
    sizes: {T: 1, Q: 3, KV: 1, D: 64, ROTARY: 64, PER_WARP: 1}
  - path: cuda/vllm_fused_qk_norm_rope.py
    name: vllm_cuda_fused_qk_norm_rope_interleaved
    sizes: {T: 1, Q: 2, KV: 1, D: 64, ROTARY: 64, POSITIONS: 4, NEOX: false, PER_WARP: 2}
  - path: cuda/vllm_reshape_and_cache.py
    name: vllm_cuda_reshape_and_cache
    sizes: {H: 3, D: 16, PAGE_SIZE: 4}
  - path: cuda/vllm_reshape_and_cache.py
    name: vllm_cuda_reshape_and_cache_one_head
    sizes: {T: 5, H: 1, D: 24, PAGE_SIZE: 3}
  - path: cuda/vllm_reshape_and_cache_flash.py
    name: vllm_cuda_reshape_and_cache_flash
    sizes: {H: 3, D: 20}
  - path: cuda/vllm_reshape_and_cache_flash.py
    name: vllm_cuda_reshape_and_cache_flash_vector
    sizes: {H: 2, D: 16}
  - {path: cuda/vllm_cache_packed_kv.py, name: vllm_cuda_cache_packed_kv, matrix: {DV: [48, 32]}}
  - path: cuda/vllm_cache_packed_kv.py
    name: vllm_cuda_cache_packed_kv_many_heads
    sizes: {T: 2, H: 17, D: 12, DV: 8, PAGE_SIZE: 1}
  - path: cuda/vllm_concat_and_cache_mla.py
    name: vllm_cuda_concat_and_cache_mla
    sizes: {LATENT: 32, ROTARY: 16}
  - path: cuda/vllm_concat_and_cache_mla.py
    name: vllm_cuda_concat_and_cache_mla_padded
    sizes: {LATENT: 8, ROTARY: 20, PADDING: 1}
  - {path: cuda/vllm_mla_rope_and_cache.py, name: vllm_cuda_mla_rope_and_cache}
  - path: cuda/vllm_mla_rope_and_cache.py
    name: vllm_cuda_mla_rope_and_cache_neox
    sizes: {H: 1, NEOX: true}
  - {path: cuda/vllm_concat_mla_q.py, name: vllm_cuda_concat_mla_q}
  - {path: cuda/vllm_concat_mla_q.py, name: vllm_cuda_concat_mla_q_one_token, sizes: {T: 1, H: 2}}
  - {path: cuda/vllm_gather_cache.py, name: vllm_cuda_cp_gather_cache, sizes: {N: 24}, matrix: {GAP: [0, 8]}}
  - path: cuda/vllm_gather_cache.py
    name: vllm_cuda_gather_cache
    sizes: {OP: gather_and_maybe_dequant_cache}
  - path: cuda/vllm_gather_cache.py
    name: vllm_cuda_gather_cache_strided
    sizes: {OP: gather_and_maybe_dequant_cache, GAP: 8}
  - {path: cuda/vllm_convert_fp8.py, name: vllm_cuda_convert_fp8, matrix: {dtype: [bfloat16, float8_e4m3fn]}}
  - {path: cuda/vllm_convert_fp8.py, name: vllm_cuda_convert_fp8_wide, sizes: {N: 515}}
  - {path: cuda/vllm_cache_mla_fp8.py, name: vllm_cuda_cache_mla_fp8}
  - {path: cuda/vllm_cache_mla_fp8.py, name: vllm_cuda_cache_mla_fp8_no_rope, sizes: {ROTARY: 0}}
  - {path: cuda/vllm_cache_indexer_fp8.py, name: vllm_cuda_cache_indexer_fp8}
  - path: cuda/vllm_cache_indexer_fp8.py
    name: vllm_cuda_cache_indexer_fp8_any_scale
    sizes: {FORMAT: float}
  - {path: cuda/vllm_merge_attn_states.py, name: vllm_cuda_merge_attn_states, sizes: {D: 16}}
  - {path: cuda/vllm_merge_attn_states.py, name: vllm_cuda_merge_attn_states_long, sizes: {T: 262145, H: 128}}
  - {path: cuda/vllm_merge_attn_states_mixed.py, name: vllm_cuda_merge_attn_states_mixed}
  - {path: cuda/vllm_moe_sum.py, name: vllm_cuda_moe_sum, sizes: {N: 24}}
  - {path: cuda/vllm_moe_sum.py, name: vllm_cuda_moe_sum_scalar, sizes: {K: 3, N: 13}}
  - {path: cuda/vllm_moe_sum_local.py, name: vllm_cuda_moe_sum_local, matrix: {N: [24, 13]}}
  - {path: cuda/vllm_moe_sum_local.py, name: vllm_cuda_moe_sum_local_unrolled, sizes: {K: 4}}
  - path: cuda/vllm_moe_sum_local.py
    name: vllm_cuda_moe_sum_local_float
    sizes: {T: 2, K: 5, N: 8, dtype: float32}
  - {path: cuda/vllm_moe_align.py, name: vllm_cuda_moe_align}
  - {path: cuda/vllm_moe_align_many_experts.py, name: vllm_cuda_moe_align_many_experts}
  - {path: cuda/vllm_batched_moe_align.py, name: vllm_cuda_batched_moe_align, matrix: {ROWS: [10, 256]}}
  - {path: cuda/vllm_topk_softmax.py, name: vllm_cuda_topk_softmax}
  - {path: cuda/vllm_static_fp8_quant.py, name: vllm_cuda_static_fp8_quant, sizes: {N: 48}}
  - path: cuda/vllm_static_fp8_quant.py
    name: vllm_cuda_static_fp8_quant_blocks
    sizes: {T: 4, N: 32, DOWN: 2, ACROSS: 2}
  - {path: cuda/vllm_static_fp8_quant.py, name: vllm_cuda_static_fp8_quant_columns, sizes: {N: 5, ACROSS: 5}}
  - {path: cuda/vllm_per_token_fp8_quant.py, name: vllm_cuda_per_token_fp8_quant}
  - path: cuda/vllm_per_token_fp8_quant.py
    name: vllm_cuda_per_token_fp8_quant_limited
    sizes: {N: 37, LIMITED: true}
  - {path: cuda/vllm_group_fp8_quant.py, name: vllm_cuda_group_fp8_quant, matrix: {GROUP: [128, 64]}}
  - {path: cuda/vllm_group_fp8_quant.py, name: vllm_cuda_group_fp8_quant_two_groups, sizes: {T: 2, N: 256}}
  - {path: cuda/vllm_group_fp8_quant.py, name: vllm_cuda_group_fp8_quant_unaligned, sizes: {T: 2, N: 40, GROUP: 20}}
  - {path: cuda/vllm_static_int8_quant.py, name: vllm_cuda_static_int8_quant}
  - {path: cuda/vllm_static_int8_quant.py, name: vllm_cuda_static_int8_quant_odd, sizes: {T: 3, N: 19}}
  - {path: cuda/vllm_dynamic_int8_quant.py, name: vllm_cuda_dynamic_int8_quant, sizes: {N: 40}}
  - {path: cuda/vllm_dynamic_int8_quant.py, name: vllm_cuda_dynamic_int8_quant_odd, sizes: {T: 3, N: 19}}
  - path: cuda/vllm_vocab_parallel_embedding.py
    name: vllm_cuda_vocab_parallel_embedding
    matrix: {N: [24, 5]}
  - {path: cuda/vllm_repetition_penalties.py, name: vllm_cuda_repetition_penalties, sizes: {V: 50}}
  - path: cuda/vllm_repetition_penalties.py
    name: vllm_cuda_repetition_penalties_ragged
    sizes: {B: 3, V: 101}

  # Triton: activations
  - {path: vllm/activations/vllm_sparse_gelu.py}
  - {path: vllm/activations/vllm_sparse_gelu.py, sizes: {T: 1, D: 8}}
  - {path: vllm/activations/vllm_beam_swiglu.py}
  - {path: vllm/activations/vllm_beam_swiglu.py, sizes: {T: 1, D: 8}, search: {T: 1..131072, D: 28672}}
  - {path: vllm/activations/vllm_softcap.py}
  - {path: vllm/activations/vllm_softcap.py, sizes: {V: 24, PAD: 0}}
  - {path: vllm/activations/vllm_output_gate.py}
  - {path: vllm/activations/vllm_output_gate.py, sizes: {T: 1, H: 1}}
  - {path: vllm/activations/vllm_swiglu_oai.py}
  - {path: vllm/activations/vllm_swiglu_oai.py, sizes: {D: 24, CLAMP: false}, search: {T: 1..131072, D: 3072}}
  - {path: vllm/activations/vllm_interleaved_swiglu.py}
  - {path: vllm/activations/vllm_interleaved_swiglu.py, sizes: {T: 1, D: 16}}
  - {path: vllm/activations/vllm_sink_swiglu.py}
  - {path: vllm/activations/vllm_sink_swiglu.py, sizes: {E: 1, D: 16}}
  - {path: vllm/activations/vllm_softmax.py}
  - {path: vllm/activations/vllm_softmax.py, sizes: {N: 40, LOG: true, TRANSPOSED: true}}
  - {path: quickstart/vllm_swiglustep.py, search: {T: 1..131072, D: 11264}}
  - {path: quickstart/vllm_swiglustep.py, sizes: {T: 1, D: 1024}}
  - {path: ranges/vllm_sigmoid_gate.py, sizes: {N: 1030}}
  - {path: ranges/vllm_sigmoid_gate.py, sizes: {T: 3, N: 24}}
  # Triton: norms
  - {path: vllm/norms/vllm_mean.py}
  - {path: vllm/norms/vllm_mean.py, sizes: {N: 5, DIM: 1}}
  - {path: vllm/norms/vllm_draft_norms.py}
  - {path: vllm/norms/vllm_draft_norms.py, sizes: {STREAMS: 3}}
  - {path: vllm/norms/vllm_draft_norms.py, sizes: {N: 16, GAP: 3}}
  - {path: vllm/norms/vllm_draft_norms.py, sizes: {N: 16, STREAMS: 2, GAP: 3}}
  - {path: vllm/norms/vllm_embed_norm.py}
  - {path: vllm/norms/vllm_embed_norm.py, sizes: {NORM: false}, search: {T: 1..131072, V: 262144, N: 8192}}
  - {path: vllm/norms/vllm_draft_embed_norm.py}
  - {path: vllm/norms/vllm_draft_embed_norm.py, sizes: {T: 1, N: 16}}
  - {path: vllm/norms/vllm_mamba_gated_norm.py}
  - path: vllm/norms/vllm_mamba_gated_norm.py
    sizes: {GROUPS: 1, GROUP: 24, NORM_FIRST: true}
    search: {T: 1..131072, GROUPS: 8, GROUP: 2048}
  - {path: vllm/norms/vllm_delta_net_norm.py}
  - {path: vllm/norms/vllm_delta_net_norm.py, sizes: {RMS: false, ACTIVATION: sigmoid}}
  - {path: vllm/norms/vllm_kda_norm.py}
  - {path: vllm/norms/vllm_kda_norm.py, sizes: {T: 1, H: 2, D: 520, ACTIVATION: swish}}
  - {path: vllm/norms/vllm_kda_norm.py, sizes: {T: 2, H: 1, D: 16, ACTIVATION: swish}}
  - {path: vllm/norms/vllm_kda_norm.py, sizes: {T: 1, H: 1, D: 513}}
  - {path: vllm/norms/vllm_head_norm.py}
  - {path: vllm/norms/vllm_head_norm.py, sizes: {H: 1, D: 16}}
  - {path: vllm/norms/vllm_sandwich_norm.py}
  - {path: vllm/norms/vllm_sandwich_norm.py, sizes: {NEXT: false}}
  - {path: vllm/norms/vllm_inkling_rms_norm.py}
  - {path: vllm/norms/vllm_inkling_rms_norm.py, sizes: {T: 3, N: 72}}
  - {path: vllm/norms/vllm_inkling_rms_norm.py, sizes: {N: 2049, GAP: 3}}
  - {path: vllm/norms/vllm_inkling_rms_norm.py, sizes: {T: 9, N: 260, GAP: 4}}
  - {path: vllm/norms/vllm_inkling_add_rms_norm.py}
  - {path: vllm/norms/vllm_inkling_add_rms_norm.py, sizes: {T: 1, N: 16}}
  - {path: vllm/norms/vllm_minimax_qk_norm.py}
  - {path: vllm/norms/vllm_minimax_qk_norm.py, sizes: {T: 1, Q: 64, K: 64}}
  - {path: vllm/norms/vllm_hyper_connection_head.py}
  - {path: vllm/norms/vllm_hyper_connection_head.py, sizes: {T: 1, S: 3, N: 8}}
  - {path: vllm/norms/vllm_hyper_connection_mix.py}
  - {path: vllm/norms/vllm_hyper_connection_mix.py, sizes: {T: 1, N: 8}}
  - {path: vllm/norms/vllm_image_norm.py}
  - {path: vllm/norms/vllm_image_norm.py, sizes: {P: 3, L: 1}}
  - {path: vllm/norms/vllm_layer_norm.py}
  - {path: quickstart/vllm_rms_norm.py, sizes: {N: 1030}}
  - {path: quickstart/vllm_rms_norm.py, sizes: {N: 24, WEIGHTED: false}}
  - {path: ranges/vllm_gemma_add_rms_norm.py, sizes: {N: 72}}
  - {path: ranges/vllm_gemma_add_rms_norm.py, sizes: {T: 1, N: 16}}
  - {path: ranges/vllm_l2_norm.py, sizes: {T: 11, H: 3, D: 12}}
  - {path: ranges/vllm_l2_norm.py, sizes: {T: 1, H: 1, D: 16}}
  # Triton: rotary embeddings
  - {path: vllm/rotary/vllm_qwen_qk_norm_rope.py}
  - {path: vllm/rotary/vllm_qwen_qk_norm_rope.py, sizes: {ROTARY: 24, MULTIMODAL: true}}
  - {path: vllm/rotary/vllm_beam_qk_norm_rope.py}
  - {path: vllm/rotary/vllm_beam_qk_norm_rope.py, sizes: {NEOX: false, ROTARY: 24}}
  - {path: vllm/rotary/vllm_bailing_mrope.py}
  - {path: vllm/rotary/vllm_bailing_mrope.py, sizes: {KH: 2, ROTARY: 16}}
  - {path: quickstart/vllm_mrope.py, search: {T: 1..131072, QH: 64, KH: 8, D: 128}}
  - {path: quickstart/vllm_mrope.py, sizes: {T: 2, KH: 2, D: 16, NEOX: false}}
  # Triton: KV caches
  - {path: vllm/cache/vllm_store_layouts.py}
  - {path: vllm/cache/vllm_store_layouts.py, sizes: {X: 16, dtype: float8_e4m3fn}}
  - {path: vllm/cache/vllm_store_unequal_heads.py}
  - path: vllm/cache/vllm_store_unequal_heads.py
    sizes: {H: 3, DK: 12, DV: 20}
    search: {PAGES: 1024..262144, PAGE_SIZE: 16, H: 8, DK: 192, DV: 128}
  - {path: vllm/cache/vllm_store_quantised.py}
  - {path: vllm/cache/vllm_store_quantised.py, sizes: {DV: 8}}
  - {path: vllm/cache/vllm_token_requests.py}
  - {path: vllm/cache/vllm_token_requests.py, sizes: {LONGEST: 260}}
  - {path: vllm/cache/vllm_local_lengths.py}
  - {path: vllm/cache/vllm_local_lengths.py, sizes: {RANKS: 2, RANK: 0, RUN: 1}}
  - {path: quickstart/vllm_cache_store.py}
  - {path: quickstart/vllm_cache_store.py, sizes: {T: 3, H: 1, D: 2050}}
  # Triton: attention
  - {path: vllm/attention/vllm_decode.py}
  - {path: vllm/attention/vllm_decode.py, sizes: {H: 6, SPLITS: 3, WINDOW: 5, CAP: 30.0}}
  - {path: vllm/attention/vllm_decode.py, sizes: {KH: 1, MLA: true}}
  - {path: vllm/attention/vllm_decode.py, sizes: {H: 48, KH: 2, LENGTH: 2, SPLITS: 1}, name: vllm_decode_wide_groups}
  - {path: vllm/attention/vllm_decode.py, sizes: {H: 2, KH: 1, LENGTH: 34, SPLITS: 1}}
  - {path: vllm/attention/vllm_decode.py, sizes: {LENGTH: 6, SPLITS: 3, WINDOW: 3, CAP: 30.0}}
  - {path: vllm/attention/vllm_mla_verify.py}
  - {path: vllm/attention/vllm_mla_verify.py, sizes: {SPLITS: 1, H: 3}}
  - {path: vllm/attention/vllm_mla_verify.py, sizes: {H: 1, LENGTH: 130}}
  - {path: vllm/attention/vllm_prefill.py}
  - {path: vllm/attention/vllm_prefill.py, sizes: {CAUSAL: false, WINDOW: 3}}
  - {path: vllm/attention/vllm_prefill.py, sizes: {H: 2, KH: 2, SINKS: true}}
  - {path: vllm/attention/vllm_prefill.py, sizes: {H: 4, KH: 2, LENGTH: 33, WINDOW: 4}}
  - {path: vllm/attention/vllm_unified.py}
  - {path: vllm/attention/vllm_unified.py, sizes: {QUERIES: 1, LENGTH: 18, SEGMENTS: 2, SINKS: true}}
  - {path: vllm/attention/vllm_unified.py, sizes: {H: 2, KH: 2, WINDOW: 4, CAP: 30.0, ALIBI: true}}
  - {path: vllm/attention/vllm_unified.py, sizes: {D: 24, QUERIES: 1, LENGTH: 18, SEGMENTS: 2}}
  - {path: vllm/attention/vllm_unified.py, sizes: {H: 6, KH: 2, QUERIES: 2}}
  - {path: vllm/attention/vllm_unified.py, sizes: {H: 2, KH: 2, QUERIES: 1, LENGTH: 5, SEGMENTS: 4}}
  - {path: vllm/attention/vllm_unified.py, sizes: {H: 2, D: 24, QUERIES: 3, LENGTH: 5, WINDOW: 3}}
  - path: vllm/attention/vllm_unified.py
    sizes: {H: 2, KH: 2, D: 24, QUERIES: 1, LENGTH: 5, SEGMENTS: 4, SINKS: true}
  - {path: vllm/attention/vllm_prefix_prefill.py, sizes: {H: 3}}
  - {path: vllm/attention/vllm_prefix_prefill.py, sizes: {H: 4, KH: 2}}
  - {path: vllm/attention/vllm_paged_decode.py, search: {PAGES: 16..262144, H: 32, KH: 8, D: 128}}
  - {path: vllm/attention/vllm_paged_decode.py, sizes: {QUERIES: 3}}
  - {path: quickstart/vllm_merge_states.py}
  - {path: quickstart/vllm_merge_states.py, sizes: {T: 1, H: 3, D: 16}}
  - {path: empty_states/vllm_merge_empty.py}
  # Triton: matrix products
  - {path: vllm/gemm/vllm_persistent_matmul.py, name: vllm_persistent_matmul_ragged}
  - {path: vllm/gemm/vllm_persistent_matmul.py, sizes: {M: 128, N: 128, K: 2}}
  - {path: vllm/gemm/vllm_batched_matmul.py, name: vllm_batched_matmul_ragged}
  - {path: vllm/gemm/vllm_batched_matmul.py, sizes: {B: 1, M: 128, N: 128, K: 1}}
  - {path: vllm/gemm/vllm_batched_matmul.py, sizes: {B: 128, M: 33152, K: 128, N: 512}, name: vllm_batched_matmul_large}
  - {path: vllm/gemm/vllm_block_scaled_matmul.py}
  - {path: vllm/gemm/vllm_block_scaled_matmul.py, sizes: {K: 64}}
  - {path: vllm/gemm/vllm_awq.py}
  - {path: vllm/gemm/vllm_awq.py, sizes: {MULTIPLY: false}}
  - {path: vllm/gemm/vllm_awq.py, sizes: {K: 96, SPLITS: 2, N: 40}}
  - {path: vllm/gemm/vllm_awq.py, sizes: {N: 264, K: 32, MULTIPLY: false}}
  - {path: ranges/vllm_scaled_mm.py, sizes: {N: 2, K: 256}}
  - {path: ranges/vllm_scaled_mm.py, sizes: {N: 6, K: 40}, name: vllm_scaled_mm_ragged}
  # Triton: quantisation
  - {path: vllm/quantisation/vllm_group_fp8.py}
  - path: vllm/quantisation/vllm_group_fp8.py
    sizes: {COLUMN_MAJOR: true}
    search: {T: 1..131072, GROUPS: 144, GROUP: 128}
  - {path: vllm/quantisation/vllm_group_fp8.py, sizes: {T: 2, GROUPS: 1, GROUP: 16}}
  - {path: vllm/quantisation/vllm_group_fp8.py, sizes: {T: 2, GROUPS: 3, GROUP: 8, COLUMN_MAJOR: true}}
  - {path: vllm/quantisation/vllm_token_int8.py}
  - {path: vllm/quantisation/vllm_token_int8.py, sizes: {T: 1, N: 16}}
  - {path: vllm/quantisation/vllm_swiglu_token_fp8.py}
  - {path: vllm/quantisation/vllm_swiglu_token_fp8.py, sizes: {T: 1, D: 16}}
  - {path: vllm/quantisation/vllm_swiglu_group_fp8.py}
  - {path: vllm/quantisation/vllm_swiglu_group_fp8.py, sizes: {CLAMP: true}}
  - {path: vllm/quantisation/vllm_squared_relu_fp8.py}
  - {path: vllm/quantisation/vllm_squared_relu_fp8.py, sizes: {T: 1, N: 16}}
  - {path: vllm/quantisation/vllm_padded_heads_fp8.py}
  - {path: vllm/quantisation/vllm_padded_heads_fp8.py, sizes: {UNSCALED: true}}
  # Triton: mixtures of experts
  - {path: vllm/moe/vllm_expert_matmul.py}
  - {path: vllm/moe/vllm_expert_matmul.py, sizes: {T: 1, SORT: false}}
  - {path: vllm/moe/vllm_expert_matmul.py, sizes: {K: 64, QUANTISED: true}}
  - {path: vllm/moe/vllm_expert_matmul_int.py}
  - {path: vllm/moe/vllm_expert_matmul_int.py, sizes: {BITS: 8}}
  - {path: vllm/moe/vllm_batched_expert_matmul.py}
  - {path: vllm/moe/vllm_batched_expert_matmul.py, sizes: {T: 16, N: 17, K: 16}}
  - {path: vllm/moe/vllm_combine.py}
  - {path: vllm/moe/vllm_combine.py, sizes: {N: 24, PARALLEL: true}}
  - {path: vllm/moe/vllm_gather.py}
  - {path: vllm/moe/vllm_gather.py, sizes: {N: 16, PARALLEL: false}}
  - {path: vllm/moe/vllm_count_tokens.py}
  - {path: vllm/moe/vllm_count_tokens.py, sizes: {T: 350, PARALLEL: false}}
  - {path: vllm/moe/vllm_local_routes.py}
  - {path: vllm/moe/vllm_local_routes.py, sizes: {T: 350, dtype: int32}}
  - {path: vllm/moe/vllm_routed_swiglu.py}
  - {path: vllm/moe/vllm_routed_swiglu.py, sizes: {T: 260, D: 2, LIMIT: 0.0, PARALLEL: false}}
  - {path: vllm/moe/vllm_identity_experts.py}
  - {path: vllm/moe/vllm_identity_experts.py, sizes: {N: 300}, name: vllm_identity_experts_ragged}
  - {path: vllm/moe/vllm_replicas.py}
  - {path: vllm/moe/vllm_replicas.py, sizes: {T: 130, RECORD: false}}
  - {path: vllm/moe/vllm_top_k.py}
  - {path: vllm/moe/vllm_top_k.py, sizes: {PADDED: true}}
  # Triton: sampling
  - {path: vllm/sampling/vllm_temperature.py, search: {T: 1..16384, V: 248320}}
  - {path: vllm/sampling/vllm_temperature.py, sizes: {T: 1, V: 8200}}
  - {path: vllm/sampling/vllm_min_p.py, search: {T: 1..16384, V: 248320}}
  - {path: vllm/sampling/vllm_penalties.py}
  - {path: vllm/sampling/vllm_penalties.py, sizes: {REPETITION: 1.0}}
  - {path: vllm/sampling/vllm_token_counts.py}
  - {path: vllm/sampling/vllm_token_counts.py, sizes: {PROMPT: 1024, LENGTH: 1030}}
  - {path: vllm/sampling/vllm_logit_bias.py}
  - {path: vllm/sampling/vllm_logit_bias.py, sizes: {ALLOWED: 5, BIASED: 0}}
  - {path: vllm/sampling/vllm_logit_bias.py, sizes: {STOPS: 1}, name: vllm_logit_bias_of_stop_token}
  - {path: vllm/sampling/vllm_logit_bias.py, sizes: {ALLOWED: 5}, name: vllm_logit_bias_of_allowed_token}
  - {path: vllm/sampling/vllm_bad_words.py}
  - {path: vllm/sampling/vllm_bad_words.py, sizes: {PROMPT: 1}}
  - {path: vllm/sampling/vllm_grammar_mask.py}
  - path: vllm/sampling/vllm_grammar_mask.py
    sizes: {ROWS: 1, V: 64}
    search: {REQUESTS: 1..1024, ROWS: 16, V: 248320}
    name: vllm_grammar_mask_large
  - {path: vllm/sampling/vllm_logprobs.py}
  - {path: vllm/sampling/vllm_logprobs.py, sizes: {T: 1, V: 1}}
  - {path: vllm/sampling/vllm_token_logprobs.py, search: {T: 1..16384, V: 248320}}
  - {path: vllm/sampling/vllm_count_nans.py}
  - path: vllm/sampling/vllm_count_nans.py
    sizes: {T: 3}
    search: {T: 1..16384, V: 248320}
    name: vllm_count_nans_large
  - {path: vllm/sampling/vllm_gumbel.py}
  # Triton: speculative decoding
  - {path: vllm/speculation/vllm_rejection_sample.py}
  - {path: vllm/speculation/vllm_expand_requests.py}
  - {path: vllm/speculation/vllm_expand_requests.py, sizes: {DRAFTS: 7}}
  - {path: vllm/speculation/vllm_place_drafts.py}
  - {path: vllm/speculation/vllm_place_drafts.py, sizes: {DRAFTS: 4}}
  - {path: vllm/speculation/vllm_count_rejected.py}
  - {path: vllm/speculation/vllm_count_rejected.py, sizes: {PROMPT: 21}}
  - {path: vllm/speculation/vllm_gather_drafts.py}
  - {path: vllm/speculation/vllm_gather_drafts.py, sizes: {PROMPT: 10}}
  - {path: vllm/speculation/vllm_next_draft_step.py}
  - {path: vllm/speculation/vllm_next_draft_step.py, sizes: {STEP: 2}}
  # Triton: the inputs of a batch
  - {path: vllm/batching/vllm_positions.py}
  - {path: vllm/batching/vllm_positions.py, sizes: {LONGEST: 1030}}
  - {path: vllm/batching/vllm_prompt_tokens.py}
  - {path: vllm/batching/vllm_prompt_tokens.py, sizes: {LONGEST: 1030, LOOKAHEAD: 1}}
  - {path: vllm/batching/vllm_prompt_targets.py}
  - {path: vllm/batching/vllm_prompt_targets.py, sizes: {LONGEST: 1030}}
  - {path: vllm/batching/vllm_advance.py}
  - {path: vllm/batching/vllm_append_sampled.py}
  - {path: vllm/batching/vllm_append_sampled.py, sizes: {COUNTS: false}}
  # Triton: state-space models
  - {path: vllm/mamba/vllm_conv_prefill.py}
  - {path: vllm/mamba/vllm_conv_prefill.py, sizes: {WIDTH: 2, LONGEST: 8}}
  - {path: vllm/mamba/vllm_conv_decode.py}
  - {path: vllm/mamba/vllm_conv_decode.py, sizes: {T: 2, WIDTH: 3}}
  - {path: vllm/mamba/vllm_state_update.py}
  - {path: vllm/mamba/vllm_state_update.py, sizes: {H: 1, GROUPS: 1, TIED: false}}
  - {path: vllm/mamba/vllm_state_update.py, sizes: {H: 3, GROUPS: 1, N: 2, TIED: false, PADDED: true}}
  - {path: vllm/mamba/vllm_gather_states.py}
  - {path: vllm/mamba/vllm_gather_states.py, sizes: {B: 1}, search: {B: 1..1024, SLOTS: 4096, N: 1048576}}
  - {path: vllm/mamba/vllm_scatter_states.py}
  - {path: vllm/mamba/vllm_scatter_states.py, sizes: {B: 1, N: 1030}}
  - {path: vllm/mamba/vllm_chunk_decay.py}
  - {path: vllm/mamba/vllm_pass_states.py}
  - {path: vllm/mamba/vllm_chunked_scan.py}
  # Triton: linear attention
  - {path: vllm/linear_attention/vllm_delta_rule.py}
  - {path: vllm/linear_attention/vllm_delta_rule.py, sizes: {H: 2, NORMALISE: false}}
  - {path: vllm/linear_attention/vllm_delta_rule.py, sizes: {PADDED: true}}
  - {path: vllm/linear_attention/vllm_gated_delta_decode.py}
  - {path: vllm/linear_attention/vllm_gated_delta_decode.py, sizes: {PACKED: false}}
  - {path: vllm/linear_attention/vllm_gated_delta_decode.py, sizes: {PADDED: true}}
  - {path: vllm/linear_attention/vllm_gated_delta_decode.py, sizes: {H: 1, HV: 3, K: 2, V: 2, PACKED: false}}
  - {path: vllm/linear_attention/vllm_gated_delta_inputs.py}
  - {path: vllm/linear_attention/vllm_gated_delta_inputs.py, sizes: {T: 17, H: 2, D: 4}}
  - {path: vllm/linear_attention/vllm_chunk_cumsum.py}
  - {path: vllm/linear_attention/vllm_chunk_cumsum.py, sizes: {H: 1, FEATURES: 2}}
  - {path: vllm/linear_attention/vllm_chunk_w_u.py}
  - {path: vllm/linear_attention/vllm_lightning_decode.py}
  - {path: vllm/linear_attention/vllm_lightning_decode.py, sizes: {T: 1, H: 3, D: 4}}
  - {path: vllm/linear_attention/vllm_lightning_decode.py, sizes: {PADDED: true}}
  - {path: vllm/linear_attention/vllm_lightning_prefill.py}
  - {path: vllm/linear_attention/vllm_lightning_prefill.py, sizes: {T: 34}}
  - {path: vllm/linear_attention/vllm_chunked_delta_rule.py}
  # Triton: LoRA
  - {path: vllm/lora/vllm_lora_shrink.py}
  - {path: vllm/lora/vllm_lora_shrink.py, sizes: {REDUCTION: kernel}}
  - {path: vllm/lora/vllm_lora_expand.py}
  - {path: vllm/lora/vllm_lora_expand.py, sizes: {N: 24, ADD: false}, name: vllm_lora_expand_ragged}
