"""Where a Torch op has no one result, or no semantics, the answer says so and names the line."""

import pytest
import torch
from spec_runner import Fault, capture, run, run_capture

X = torch.arange(6.0).view(2, 3)
INDEX = torch.tensor([0, 1])


def fault_of(function, *inputs):
    with pytest.raises(Fault) as raised:
        run(function, inputs)
    assert (raised.value.file, raised.value.line) == (__file__, function.__code__.co_firstlineno)
    return raised.value


def with_values(captured, name, values):
    """Changes an argument after the capture, as a kernel that computes indices would."""
    (variant,) = captured["variants"]
    (allocation,) = (a for a in variant["allocations"] if a["name"] == name)
    allocation["init"] = {"values": values}
    return captured


@pytest.mark.parametrize(
    ("function", "index"),
    [
        (lambda x, i: x[i], 2),
        (lambda x, i: x[:, i], -4),
        (lambda x, i: x.index_put([i], x), -3),
        (lambda x, i: x.index_select(0, i), -1),
        (lambda x, i: x.index_add(0, i, x), -1),
        (lambda x, i: x.index_copy(0, i, x), 2),
        (lambda x, i: x.gather(1, i[None]), -1),
        (lambda x, i: x.scatter(1, i[None], x), 3),
    ],
)
def test_an_index_out_of_range_is_out_of_bounds(function, index):
    with pytest.raises(Fault, match=f"index {index} in a dimension of size") as raised:
        run_capture(with_values(capture(function, [X, INDEX]), "i", [0, index]))
    assert raised.value.kind == "out-of-bounds"
    assert raised.value.line == function.__code__.co_firstlineno


@pytest.mark.parametrize(
    "function",
    [
        lambda x, i: x.index_put([i], x),
        lambda x, i: x.index_copy(0, i, x),
        lambda x, i: x.scatter(1, i[None], x),
    ],
)
def test_different_values_at_a_repeated_index_race(function):
    assert fault_of(function, X, torch.tensor([1, 1])).kind == "data-race"


def test_an_integer_division_by_zero_is_a_fault():
    captured = with_values(capture(lambda n, d: n // d, [INDEX, INDEX + 1]), "d", [1, 0])
    with pytest.raises(Fault, match="undefined division"):
        run_capture(captured)


def test_an_open_order_is_unsupported():
    fault = fault_of(lambda x: x.topk(2, sorted=False), X)
    assert (fault.kind, "sorted=False" in fault.message) == ("unsupported", True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"op": "aten.digamma.default"}, "the Torch op aten.digamma.default has no semantics"),
        ({"args": {"axis": {"int": 0}}}, "with the argument `axis` has no semantics"),
        ({"args": {"dtype": {"dtype": "int8"}}}, "with a `dtype` that is not the output's"),
        ({"args": {"rounding_mode": {"str": "up"}}}, "with the rounding mode up"),
    ],
)
def test_the_reader_ignores_nothing(change, message):
    captured = capture(lambda x: x / 2, [X])
    step = captured["variants"][0]["program"]["steps"][-1]
    step["op"] = change.get("op", step["op"])
    step["args"] |= change.get("args", {})
    with pytest.raises(Fault, match=message) as raised:
        run_capture(captured)
    assert (raised.value.kind, raised.value.line) == ("unsupported", step["line"])


def test_an_expectation_holds_only_for_the_values_in_memory():
    captured = capture(lambda i: i, [torch.tensor([7, 200], dtype=torch.uint8)])
    program = captured["variants"][0]["program"]
    step = {"kind": "expect", "view": program["outputs"][0], "file": "host.py", "line": 9}
    program["steps"] = [step | {"values": [7, 200]}]
    assert run_capture(captured).program == [[7, 200 - 256]]
    program["steps"] = [step | {"values": [7, 201]}]
    with pytest.raises(Fault, match="host code reads a value") as raised:
        run_capture(captured)
    assert (raised.value.kind, raised.value.line) == ("unsupported", 9)


def test_what_the_model_idealises_is_listed():
    outcome = run(lambda x, i: (x * i[0], x.int(), x.topk(2), x.index_put([i], x)), [X, INDEX])
    for words in ("converted to float32", "saturates", "torch.topk", "equal values to one cell"):
        assert any(words in assumption for assumption in outcome.assumptions), words
    assert run(lambda x, i: x * i[0].short(), [X, INDEX]).assumptions == []
