"""Each request's count of computed tokens grows by those that were scheduled."""

import torch
from _batches import ints, offsets
from vllm.v1.worker.gpu.input_batch import post_update_num_computed_tokens


def kernel(requests, computed, starts):
    post_update_num_computed_tokens(requests, computed, starts)


def reference(requests, computed, starts):
    computed[requests] += starts.diff()


def inputs():
    return torch.tensor([3, 0, 1]), ints([0, 4, 9, 17]), offsets([1, 5, 0])
