# The libraries' attention-state merges, where a state may be empty (its log-sum-exp is -inf).
# The references give zeros for two empty states.
format: 1
libraries:
  vllm:
    pypi: vllm
    version: 0.35.0
    sha256: 758a8282ddf63ef398bed8a94f4721f7030c97b87a9224ff3fae7039d83a538a
  sglang:
    pypi: sglang
    version: 1.0.1
    sha256: a9c348b76728a07aff92a94a22f3b1095142f3e9242dcf754461efad3b591a49
tasks:
  - {path: empty_states/vllm_merge_empty.py, library: vllm}
  - {path: empty_states/sglang_merge_empty.py, library: sglang}
