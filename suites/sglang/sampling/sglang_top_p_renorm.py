"""The nucleus of each row. Safety only: the kernel bisects on the bits of floats."""

from sglang.kernels.ops.sampling.renorm_triton import top_p_renorm_probs_triton

from lark_verify import floats


def kernel(probabilities, p):
    return top_p_renorm_probs_triton(probabilities, p)


def inputs(T=1, V=6):
    return floats((T, V), low=0, high=1), 0.9
