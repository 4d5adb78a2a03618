# Unmodified kernels of vLLM, each against a model-written reference.
format: 1
libraries:
  vllm:
    pypi: vllm
    version: 0.35.0
    sha256: 758a8282ddf63ef398bed8a94f4721f7030c97b87a9224ff3fae7039d83a538a
tasks:
  # CUDA
  - {path: cuda/vllm_silu_and_mul.py}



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
