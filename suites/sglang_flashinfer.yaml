# SGLang's code that is defined only where FlashInfer is installed.
format: 1
libraries:
  sglang:
    pypi: sglang
    version: 1.0.1
    sha256: a9c348b76728a07aff92a94a22f3b1095142f3e9242dcf754461efad3b591a49
    requires: flashinfer
  flashinfer:
    pypi: flashinfer-python
    version: 0.7.7
    sha256: 9ff70a41185f5840157d26898638d60fd4173b960b47c43f3e6f6c4ebfc10531
tasks:
  - {path: sglang/attention/sglang_flashinfer_merge.py, library: sglang}
