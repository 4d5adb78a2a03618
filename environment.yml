# The toolchain. `./lark` creates this environment on first use, and again whenever a line below changes.
name: lark
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Semantics and capture. Capture uses private hooks of PyTorch and Triton.
  - lean4=4.33.0
  - libjemalloc=5.3.1
  - python=3.13
  - pytorch=2.14.1=cpu*
  - triton=3.6.0
  - numpy=2.3.5
  - cuda-version=12.9
  - pip=26.2.1
  # CUDA: clang compiles it, libLLVM reads it. No driver and no nvcc is needed.
  - clangxx=22.1.0
  - llvmdev=22.1.0
  - cuda-cudart-dev=12.9
  - cuda-cccl=12.9
  - cuda-crt-dev_linux-64=12.9
  - libcurand-dev=10.3
  # Small packages that the libraries' wrappers import.
  - einops=0.8.2
  - msgspec=0.22.0
  - regex=2026.5.9
  # Build
  - cxx-compiler=1.11.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  # The farm
  - cppzmq=4.11.0
  - zeromq=4.3.5
  - libprotobuf=7.35.1
  - libhiredis=1.3.0
  - redis-server=8.8.0
  - yaml-cpp=0.8.0
  - spdlog=1.17.0
  - fmt=12.1.0
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  - openssl=3.6.5
  - libz3=5.1.0
  - libcurl=8.23.0
  - libarchive=3.8.9
  - prometheus-cpp=1.3.0
  - bubblewrap=0.11.1
  # Tests and linters. The CUDA oracle needs compiler-rt's sanitizers.
  - gtest=1.18.0
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - mcp=1.28.1
  - selenium=4.51.0
  - jsonschema=4.26.0
  - markdown-it-py=4.2.0
  - ruff=0.16.9
  - mypy=1.20.0
  - clang-tools=22.1.0
  - compiler-rt=22.1.0
