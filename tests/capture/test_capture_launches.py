"""Each hook into Triton: the launch path, the front end, the printer and the driver."""

import pytest
from capturing import capture_source, marked_line


def test_a_launch_has_its_grid_arguments_and_line(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        def kernel(x):
            out = torch.empty(5, device=x.device)
            copy[lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]), 2)](out, x[3:], 5, 4)  # here
            return out
    """,
    )
    assert captured.launch["grid"] == [2, 2, 1]
    assert captured.launch["args"] == [
        {"pointer": {"alloc": 1, "offset": 0}},
        {"pointer": {"alloc": 0, "offset": 12}},
        {"int": 5},
    ]
    assert captured.launch["line"] == marked_line(captured.task)
    assert captured.variant["reference"] is None


def test_the_ir_is_generic_located_and_not_optimised(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        @triton.jit
        def helper(p):
            return tl.load(p + 1000)  # here

        @triton.jit
        def unused_load(p):
            helper(p)
            tl.store(p, tl.load(p) * (1 / 768))

        def kernel(x):
            unused_load[(1,)](x)
    """,
    )
    assert captured.ir.count('"tt.load"(') == 2
    assert '"tt.call"(' in captured.ir
    assert f'"{captured.task}":{marked_line(captured.task)}:' in captured.ir
    assert captured["kernels"][0]["literals"] == [1 / 768]


def test_arguments_match_the_specialised_signature(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        @triton.jit
        def many(p, one, big, scale, flag, absent, pair, wide: tl.float32, C: tl.constexpr = 2):
            tl.store(p, scale)

        def kernel(x):
            many[(1,)](x, 1, 2**31, -math.inf, True, None, (x, 7), 3)
    """,
    )
    pointer = {"pointer": {"alloc": 0, "offset": 0}}
    numbers = [{"int": 2**31}, {"float": "-inf"}, {"int": 1}]
    assert captured.launch["args"] == [pointer, *numbers, pointer, {"int": 7}, {"float": 3.0}]
    assert "(!tt.ptr<f32>, i64, f32, i1, !tt.ptr<f32>, i32, f32) -> ()" in captured.ir


def test_equal_specialisations_share_a_kernel_and_empty_grids_are_skipped(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        def kernel(x):
            copy[(0,)](x, x, 12, BLOCK=32)
            copy[(1,)](x, x, 12, BLOCK=16)
            return copied(copied(x))
    """,
    )
    assert [step["kernel"] for step in captured.steps()] == [0, 1, 1]


def test_functions_with_one_name_are_different_constexprs(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        def adder(amount):
            amount = tl.constexpr(amount)

            @triton.jit
            def add(v):
                return v + amount

            return add

        @triton.jit
        def apply(p, F: tl.constexpr):
            tl.store(p, F(tl.load(p)))

        def kernel(x):
            apply[(1,)](x, adder(2.5))
            apply[(1,)](x, adder(3.5))
    """,
    )
    assert [kernel["literals"] for kernel in captured["kernels"]] == [[2.5], [3.5]]


def test_heuristics_and_reinterpret(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        sized = triton.heuristics({"BLOCK": lambda a: triton.next_power_of_2(a["n"])})(copy)

        def kernel(x):
            bits = triton.reinterpret(x, tl.int32)
            sized[(1,)](bits, bits, x.numel())
    """,
    )
    assert "tensor<16x!tt.ptr<i32>>" in captured.ir


def test_block_pointers_stay_and_descriptors_become_pointers(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        from triton.tools.tensor_descriptor import TensorDescriptor

        @triton.jit
        def tiles(out, source):
            block = tl.make_block_ptr(out, (3, 4), (4, 1), (0, 0), (4, 4), (1, 0))
            tl.store(block, source.load([0, 0]), boundary_check=(0, 1))

        def kernel(x):
            out = torch.empty_like(x)
            tiles[(1,)](out, TensorDescriptor.from_tensor(x.view(3, 4), [4, 4]))
            return out
    """,
    )
    assert "tt.make_tensor_ptr" in captured.ir
    assert '"tt.descriptor_load"' not in captured.ir
    assert [a["int"] for a in captured.launch["args"][2:]] == [3, 4, 4, 1, 0, 3, 4, 4, 1]


def test_a_descriptor_made_in_a_kernel_keeps_its_alignment_rules(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        @triton.jit
        def tile(x, stride):
            rows = tl.make_tensor_descriptor(x, [3, 4], [stride, 1], [4, 4])
            rows.store([0, 0], rows.load([0, 0]))

        def kernel(x):
            tile[(1,)](x, 4)
    """,
    )
    assert '"llvm.intr.assume"' in captured.ir
    assert "tt.divisibility = dense<16>" in captured.ir


def test_a_warmed_up_kernel_can_be_launched_and_its_guessed_resources_are_listed(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        def kernel(x):
            out = torch.empty_like(x)
            compiled = copy.warmup(out, x, 12, BLOCK=16, grid=(1,))
            compiled._init_handles()
            compiled[(min(1, compiled.n_regs), 1, 1)](out, x, 12, 16)
            return out
    """,
    )
    assert captured.names() == ["launch"]
    assert captured["assumptions"] == ["the wrapper is told that copy uses 32 registers a thread"]


@pytest.mark.parametrize(
    ("device", "facts"),
    [
        ("a100", ("cuda", 80, 108, (8, 0), False)),
        ("h100", ("cuda", 90, 132, (9, 0), False)),
        ("mi300x", ("hip", "gfx942", 304, (9, 4), True)),
    ],
)
def test_the_driver_and_torch_describe_the_profile(tmp_path, device, facts):
    source = f"""
        def kernel(x):
            driver = triton.runtime.driver.active
            target = driver.get_current_target()
            count = driver.utils.get_device_properties(x.device.index)["multiprocessor_count"]
            assert count == torch.cuda.get_device_properties(x.device).multi_processor_count
            capability, hip = torch.cuda.get_device_capability(), torch.version.hip is not None
            assert (target.backend, target.arch, count, capability, hip) == {facts}
            return copied(x)
    """
    assert capture_source(tmp_path, source, device=device).names() == ["launch"]


@pytest.mark.parametrize(
    ("launch", "device", "message"),
    [
        ("copy[(1, 65536)](x, x, 2, 8)", "h100", "65536 programs on axis 1"),
        ("copy[(2**31,)](x, x, 2, 8)", "h100", "allows 0 to 2147483647"),
        ("copy[(-1,)](x, x, 2, 8)", "h100", "-1 programs"),
        ("copy[4](x, x, 2, 8)", "h100", "a grid is a tuple"),
        ("copy[(1.5,)](x, x, 2, 8)", "h100", "TypeError"),
        ("copy[(1,)](x, x, 2, 8, num_warps=32)", "mi300x", "2048 threads"),
        ("copy[(1,)](x, x)", "h100", "copy() missing 2 required positional arguments"),
        ("copy[(1,)](x, x, 2, 8, waves=3)", "h100", "waves"),
    ],
)
def test_a_bad_launch_is_an_error(tmp_path, launch, device, message):
    source = f"def kernel(x):\n    {launch}  # here\n"
    capture_source(tmp_path, source, device=device).fails("error", message)


def test_a_compile_error_names_the_innermost_line_of_the_user(tmp_path):
    capture_source(
        tmp_path,
        """
        @triton.jit
        def helper(p):
            return tl.sum(tl.load(p + tl.arange(0, 4)), axis=3)  # here

        @triton.jit
        def broken(p):
            tl.store(p, helper(p))

        def kernel(x):
            broken[(1,)](x)
    """,
    ).fails("error", "broken does not compile")
