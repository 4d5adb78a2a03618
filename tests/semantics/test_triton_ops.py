"""Every supported Triton operation agrees with Triton's interpreter, or else with PyTorch."""

import re
from functools import cache

import pytest
import triton_pointwise
import triton_programs
import triton_tiles
from spec_runner import assert_same, capture, listed, run_capture
from triton_support import interpreted

CASES = {
    case.name: case
    for module in (triton_pointwise, triton_tiles, triton_programs)
    for case in module.cases()
}


@cache
def captured(name):
    case = CASES[name]
    return capture(case.wrapper, case.inputs, device=case.device)


@pytest.mark.parametrize("name", CASES)
def test_agrees(name):
    case = CASES[name]
    wanted = case.oracle(*case.inputs) if case.oracle else interpreted(case)
    results = run_capture(captured(name)).program
    for k, (got, want) in enumerate(zip(results, wanted, strict=True)):
        assert_same(got, want, f"result {k}")


def operations_in(ir):
    """Each operation, alone and with its predicate, symbol or instruction, and each hint."""
    which = r'(?:predicate = |atomic_rmw_op = |symbol = "|asm_string = "(?:\\0A| )*)([\w.]+)'
    for line in ir.splitlines():
        yield from re.findall(r"(tt\.\w+) = dense", line)
        if name := re.search(r'"([\w.]+)"\(', line):
            yield name[1]
            yield from (f"{name[1]} {found}" for found in re.findall(which, line))


def test_every_operation_has_a_case():
    kernels = [kernel for name in CASES for kernel in captured(name)["kernels"]]
    tested = {operation for kernel in kernels for operation in operations_in(kernel["ir"])}
    supported = listed("--list-triton-ops")
    assert "arith.cmpi 9" in supported
    assert sorted(supported - tested) == []
