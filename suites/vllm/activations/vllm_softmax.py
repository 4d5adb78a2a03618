"""The batch-invariant softmax and log-softmax, on rows or on columns."""

import torch
from vllm.model_executor.determinism.batch_invariant import log_softmax, softmax


def kernel(x, log):
    return log_softmax(x) if log else softmax(x)


def reference(x, log):
    return x.log_softmax(-1) if log else x.softmax(-1)


def inputs(T=2, N=1030, LOG=False, TRANSPOSED=False):
    return torch.randn(N, T).T if TRANSPOSED else torch.randn(T, N), LOG
