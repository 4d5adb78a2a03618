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



  # Triton
  - {path: quickstart/vllm_swiglustep.py}
