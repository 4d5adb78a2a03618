"""How many keys each new token sees. A padding request may have more queries than keys."""

from _batches import ints
from sglang.kernels.ops.attention.pad import seqlens_expand_triton


def kernel(new, lengths):
    return seqlens_expand_triton(new, lengths, sum(new.tolist()), max(new.tolist()))


def reference(new, lengths):
    requests = zip(new.tolist(), lengths.tolist(), strict=True)
    return ints([max(length - later, 0) for n, length in requests for later in reversed(range(n))])


def inputs(LONG=5):
    return ints([LONG, 0, 1, 3]), ints([LONG + 4, 6, 1, 1])
