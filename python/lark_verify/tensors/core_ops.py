"""The ATen ops that have a semantics in Lean. Every other op is decomposed, folded or refused."""

_NAMES = """
_to_copy.default full.default arange.start_step

add.Tensor sub.Tensor mul.Tensor div.Tensor div.Tensor_mode remainder.Tensor fmod.Tensor
neg.default abs.default sign.default reciprocal.default sqrt.default rsqrt.default
exp.default exp2.default expm1.default log.default log2.default log10.default log1p.default
sin.default cos.default tanh.default sigmoid.default erf.default
floor.default ceil.default round.default trunc.default
pow.Tensor_Scalar pow.Scalar pow.Tensor_Tensor maximum.default minimum.default where.self
eq.Tensor ne.Tensor lt.Tensor le.Tensor gt.Tensor ge.Tensor isnan.default isinf.default
logical_and.default logical_or.default logical_xor.default logical_not.default
bitwise_and.Tensor bitwise_or.Tensor bitwise_xor.Tensor bitwise_not.default
bitwise_left_shift.Tensor bitwise_right_shift.Tensor

sum.dim_IntList amax.default amin.default argmax.default argmin.default any.dims all.dims
prod.dim_int cumsum.default cumprod.default sort.stable topk.default

mm.default bmm.default convolution.default
max_pool2d_with_indices.default max_pool3d_with_indices.default
avg_pool2d.default avg_pool3d.default

cat.default index.Tensor index_put.default gather.default scatter.src scatter_add.default
scatter.value index_select.default index_copy.default index_add.default constant_pad_nd.default
"""

CORE = frozenset(f"aten.{name}" for name in _NAMES.split())

_SAME_AS_TENSOR_FORM = {"Scalar": "Tensor", "Scalar_mode": "Tensor_mode", "Tensor_Scalar": "Tensor"}


def core_name(name: str) -> str | None:
    """The name that an op is recorded under, such as `aten.eq.Tensor` for `aten.eq.Scalar`."""
    packet, _, overload = name.rpartition(".")
    for candidate in (name, f"{packet}.{_SAME_AS_TENSOR_FORM.get(overload)}"):
        if candidate in CORE:
            return candidate
    return None
