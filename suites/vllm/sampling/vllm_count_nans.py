"""How many logits of each row are NaN."""

import math

from vllm.v1.worker.gpu.metrics.logits import get_num_nans

from lark_verify import floats


def kernel(logits):
    return get_num_nans(logits)


def reference(logits):
    return logits.isnan().sum(-1).int()


def inputs(T=2, V=6):
    return floats((T, V), also=(math.nan,))
