# Unmodified kernels of vLLM, each against a model-written reference.
format: 1
libraries:
  vllm:
    pypi: vllm
    version: 0.35.0
    sha256: 758a8282ddf63ef398bed8a94f4721f7030c97b87a9224ff3fae7039d83a538a
waivers:
  - task: vllm_cuda_moe_align
    kind: barrier-divergence
    reason: "Whole warps wait at different __syncthreads: undefined in CUDA C++, and benign on today's GPUs"
  - task: vllm_cuda_situ_and_mul_quant_pipelined
    kind: data-race
    reason: "Lanes read each other's cp.async with no __syncwarp; only vLLM's tests call this op"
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
  - path: cuda/vllm_gated_activations.py
    name: vllm_cuda_gated_activations
    sizes: {N: 40}
    matrix: {OP: [fatrelu_and_mul, situ_and_mul]}
  - {path: cuda/vllm_gated_activations.py, name: vllm_cuda_swigluoai}
  - path: cuda/vllm_masked_moe_activation.py
    name: vllm_cuda_masked_moe_activation
    matrix: {OP: [silu, situ, swigluoai]}
  - path: cuda/vllm_masked_moe_activation.py
    name: vllm_cuda_masked_flat_activation
    sizes: {BATCHED: false}
    matrix: {OP: [swiglustep, relu2_no_mul]}
  - {path: cuda/vllm_situ_and_mul_quant.py, name: vllm_cuda_situ_and_mul_quant, sizes: {N: 128}}
  - {path: cuda/vllm_situ_and_mul_quant.py, name: vllm_cuda_situ_and_mul_quant_pipelined}
  - {path: cuda/vllm_soft_cap.py, name: vllm_cuda_soft_cap}
  - {path: cuda/vllm_rms_norm.py, name: vllm_cuda_rms_norm, matrix: {N: [520, 101]}}
  - {path: cuda/vllm_fused_add_rms_norm.py, name: vllm_cuda_fused_add_rms_norm, matrix: {N: [72, 37]}}
  - path: cuda/vllm_rms_norm_fp8_quant.py
    name: vllm_cuda_rms_norm_fp8_quant
    matrix: {RESIDUAL: [false, true]}
  - path: cuda/vllm_rotary_embedding.py
    name: vllm_cuda_rotary_embedding
    sizes: {Q: 3, KV: 1, D: 32, ROTARY: 16, POSITIONS: 8}
    matrix: {NEOX: [true, false]}
  - path: cuda/vllm_rotary_embedding_out.py
    name: vllm_cuda_rotary_embedding_out
    matrix: {NEOX: [true, false]}
  - path: cuda/vllm_fused_qk_norm_rope.py
    name: vllm_cuda_fused_qk_norm_rope
    sizes: {Q: 3, KV: 2, D: 64, ROTARY: 32, POSITIONS: 8}
    matrix: {PER_WARP: [1, 4]}
  - path: cuda/vllm_reshape_and_cache.py
    name: vllm_cuda_reshape_and_cache
    sizes: {H: 3, D: 16, PAGE_SIZE: 4}
  - path: cuda/vllm_reshape_and_cache_flash.py
    name: vllm_cuda_reshape_and_cache_flash
    sizes: {H: 3, D: 20}
  - {path: cuda/vllm_cache_packed_kv.py, name: vllm_cuda_cache_packed_kv, matrix: {DV: [48, 32]}}
  - path: cuda/vllm_concat_and_cache_mla.py
    name: vllm_cuda_concat_and_cache_mla
    sizes: {LATENT: 32, ROTARY: 16}
  - {path: cuda/vllm_mla_rope_and_cache.py, name: vllm_cuda_mla_rope_and_cache}
  - {path: cuda/vllm_concat_mla_q.py, name: vllm_cuda_concat_mla_q}
  - {path: cuda/vllm_gather_cache.py, name: vllm_cuda_cp_gather_cache, sizes: {N: 24}, matrix: {GAP: [0, 8]}}
  - path: cuda/vllm_gather_cache.py
    name: vllm_cuda_gather_cache
    sizes: {OP: gather_and_maybe_dequant_cache}
  - {path: cuda/vllm_convert_fp8.py, name: vllm_cuda_convert_fp8, matrix: {dtype: [bfloat16, float8_e4m3fn]}}
  - {path: cuda/vllm_cache_quantised.py, name: vllm_cuda_cache_quantised, matrix: {OP: [mla, indexer]}}
  - {path: cuda/vllm_merge_attn_states.py, name: vllm_cuda_merge_attn_states, sizes: {D: 16}}
  - path: cuda/vllm_merge_attn_states.py
    name: vllm_cuda_merge_attn_states_long
    sizes: {T: 2, H: 128, D: 8}
    search: {T: 1..524288, D: 128}
  - {path: cuda/vllm_moe_sum.py, name: vllm_cuda_moe_sum, sizes: {N: 24}}
  - {path: cuda/vllm_moe_sum_local.py, name: vllm_cuda_moe_sum_local, matrix: {N: [24, 13]}}
  - {path: cuda/vllm_moe_align.py, name: vllm_cuda_moe_align}
  - {path: cuda/vllm_moe_align.py, name: vllm_cuda_moe_align_many_experts, sizes: {T: 40, E: 72}}
  - {path: cuda/vllm_batched_moe_align.py, name: vllm_cuda_batched_moe_align, matrix: {ROWS: [10, 256]}}
  - {path: cuda/vllm_topk_softmax.py, name: vllm_cuda_topk_softmax}
  - {path: cuda/vllm_static_fp8_quant.py, name: vllm_cuda_static_fp8_quant, sizes: {N: 48}}
  - {path: cuda/vllm_per_token_fp8_quant.py, name: vllm_cuda_per_token_fp8_quant}
  - {path: cuda/vllm_group_fp8_quant.py, name: vllm_cuda_group_fp8_quant, matrix: {GROUP: [128, 64]}}
  - {path: cuda/vllm_static_int8_quant.py, name: vllm_cuda_static_int8_quant}
  - {path: cuda/vllm_dynamic_int8_quant.py, name: vllm_cuda_dynamic_int8_quant, sizes: {N: 40}}
  - path: cuda/vllm_vocab_parallel_embedding.py
    name: vllm_cuda_vocab_parallel_embedding
    matrix: {N: [24, 5]}
  - {path: cuda/vllm_repetition_penalties.py, name: vllm_cuda_repetition_penalties, sizes: {V: 50}}

  # Triton: activations
  - {path: vllm/activations/vllm_sparse_gelu.py}
  - {path: vllm/activations/vllm_beam_swiglu.py}
  - {path: vllm/activations/vllm_softcap.py}
  - {path: vllm/activations/vllm_output_gate.py}
  - {path: vllm/activations/vllm_swiglu_oai.py}
  - {path: vllm/activations/vllm_interleaved_swiglu.py}
  - {path: vllm/activations/vllm_sink_swiglu.py}
  - {path: vllm/activations/vllm_softmax.py}
  # Triton: norms
  - {path: vllm/norms/vllm_mean.py}
  - {path: vllm/norms/vllm_draft_norms.py}
  - {path: vllm/norms/vllm_embed_norm.py}
  - {path: vllm/norms/vllm_draft_embed_norm.py}
  - {path: vllm/norms/vllm_mamba_gated_norm.py}
  - {path: vllm/norms/vllm_delta_net_norm.py}
  - {path: vllm/norms/vllm_kda_norm.py}
  - {path: vllm/norms/vllm_head_norm.py}
  - {path: vllm/norms/vllm_sandwich_norm.py}
  - {path: vllm/norms/vllm_inkling_rms_norm.py}
  - {path: vllm/norms/vllm_inkling_add_rms_norm.py}
  - {path: vllm/norms/vllm_minimax_qk_norm.py}
  - {path: vllm/norms/vllm_hyper_connection_head.py}
  - {path: vllm/norms/vllm_hyper_connection_mix.py}
  - {path: vllm/norms/vllm_image_norm.py}
  - {path: vllm/norms/vllm_layer_norm.py}
  # Triton: rotary embeddings
  - {path: vllm/rotary/vllm_qwen_qk_norm_rope.py}
  - {path: vllm/rotary/vllm_beam_qk_norm_rope.py}
  - {path: vllm/rotary/vllm_bailing_mrope.py}
  # Triton: KV caches
  - {path: vllm/cache/vllm_store_layouts.py}
  - {path: vllm/cache/vllm_store_unequal_heads.py}
  - {path: vllm/cache/vllm_store_quantised.py}
  # Triton: attention
  - {path: vllm/attention/vllm_decode.py}
  - {path: vllm/attention/vllm_mla_verify.py}
  - {path: vllm/attention/vllm_prefill.py}
  - {path: vllm/attention/vllm_unified.py}
  - {path: vllm/attention/vllm_prefix_prefill.py}
  - {path: vllm/attention/vllm_paged_decode.py}
  # Triton: matrix products
  - {path: vllm/gemm/vllm_persistent_matmul.py}
  - {path: vllm/gemm/vllm_batched_matmul.py}
  - {path: vllm/gemm/vllm_block_scaled_matmul.py}
  - {path: vllm/gemm/vllm_awq.py}
  # Triton: quantisation
  # Triton: mixtures of experts
  # Triton: sampling
  # Triton: speculative decoding
  # Triton: the inputs of a batch
  # Triton: state-space models
  - {path: vllm/mamba/vllm_conv_prefill.py}
  - {path: vllm/mamba/vllm_conv_decode.py}
  - {path: vllm/mamba/vllm_state_update.py}
  - {path: vllm/mamba/vllm_gather_states.py}
  - {path: vllm/mamba/vllm_scatter_states.py}
  - {path: vllm/mamba/vllm_chunk_decay.py}
  - {path: vllm/mamba/vllm_pass_states.py}
  # Triton: linear attention
  - {path: vllm/linear_attention/vllm_delta_rule.py}
  - {path: vllm/linear_attention/vllm_gated_delta_decode.py}
  - {path: vllm/linear_attention/vllm_gated_delta_inputs.py}
  # Triton: LoRA
