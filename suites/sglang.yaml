# Unmodified kernels of SGLang, each against a model-written reference.
format: 1
libraries:
  sglang:
    pypi: sglang
    version: 1.0.1
    sha256: a9c348b76728a07aff92a94a22f3b1095142f3e9242dcf754461efad3b591a49
tasks:
  # CUDA
  - {path: cuda/sglang_rmsnorm.py}



  # Triton
  - {path: quickstart/sglang_gelu_and_mul.py}
