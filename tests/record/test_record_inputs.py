"""Which values a recorded task keeps."""

import pytest
import torch
import triton
import triton.language as tl

from lark_record import NotRecorded
from lark_record.launch import Launch
from lark_record.task import Task


@triton.jit
def _row(table, row):
    return table + row * 64


@triton.jit
def _dequantise(weights, rows, divisors, counter, out, unused):
    row = tl.load(rows + tl.program_id(0))
    cells = tl.arange(0, 64)
    packed = tl.load(_row(weights, row) + cells)
    tl.atomic_add(counter, 1)
    value = ((packed >> 4) & 15) // tl.load(divisors)
    tl.store(out + cells, value.to(out.dtype.element_ty))


@triton.jit
def _through_memory(source, staging, x):
    tl.store(staging, tl.load(source))
    tl.store(x + tl.load(staging), 0)


@triton.jit
def _by_address(addresses):
    tl.store(tl.load(addresses).to(tl.pointer_type(tl.float32)), 0)


@triton.jit
def _handed_on(x, FUNCTION: tl.constexpr):
    FUNCTION(x)


def launch_of(kernel, *args):
    return Launch.of_kernel(kernel, (1,), args, {})


def dequantising(weights, rows=None):
    rows = torch.tensor([1, 0]) if rows is None else rows
    garbage = torch.randint(1 << 30, (64,), dtype=torch.int32)
    small = torch.tensor([7, 0], dtype=torch.int32)
    return launch_of(_dequantise, weights, rows, small[:1], small[1:], garbage, garbage.clone())


def text_of(launch, can_read=True):
    return Task(launch, [], can_read).text("here")


def test_uses_are_followed_through_calls_and_memory():
    uses = dequantising(torch.zeros(2, 64, dtype=torch.int32)).uses
    assert uses.read == {"weights", "rows", "divisors", "counter"}
    assert uses.written == {"counter", "out"}
    assert uses.steering == {"rows", "divisors"}
    assert launch_of(_through_memory, *torch.zeros(3, 1)).uses.steering == {"source", "staging"}
    uses = launch_of(_handed_on, torch.zeros(1), _row).uses
    assert uses.read == uses.written == uses.steering == {"x"}


@pytest.mark.parametrize("dtype", [torch.int32, torch.uint8])
def test_weights_and_garbage_are_left_out_and_aliases_are_kept(dtype):
    def weights():
        return torch.randint(torch.iinfo(dtype).max, (2, 64), dtype=dtype)

    text = text_of(dequantising(weights()))
    assert text == text_of(dequantising(weights()))
    assert f"weights = torch.zeros((2, 64), dtype={dtype})" in text
    assert "out = torch.empty((64,), dtype=torch.int32)" in text
    assert "rows = torch.tensor([1, 0], dtype=torch.int64)" in text
    assert "divisors_storage = torch.tensor([7, 0], dtype=torch.int32)" in text
    assert "counter = divisors_storage.as_strided((1,), (1,), 1)" in text


def test_a_launch_is_refused_rather_than_changed():
    weights = torch.zeros(2, 64, dtype=torch.int32)
    with pytest.raises(NotRecorded, match="CUDA graph"):
        text_of(dequantising(weights), can_read=False)
    with pytest.raises(NotRecorded, match="packed data"):
        text_of(dequantising(weights, torch.randn(64).view(torch.int32)))
    with pytest.raises(NotRecorded, match="two dtypes"):
        text_of(dequantising(weights, weights.view(torch.int64)))
    with pytest.raises(NotRecorded, match="addresses"):
        text_of(launch_of(_by_address, torch.tensor([1 << 46])))
