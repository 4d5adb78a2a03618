"""Host code that expects a GPU works, and host code that capture cannot follow is refused."""

import pytest
from capturing import capture_source, marked_line
from replaying import Replay

WITH_INTEGERS = """
def inputs():
    return torch.randn(12), torch.tensor([3, 1, 1, 2])
"""


def body(*lines, parameters="x"):
    return f"def kernel({parameters}):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    "line",
    [
        "assert x.is_cuda and not x.is_cpu and x.device == torch.device('cuda', 0)",
        "assert x.get_device() == torch.cuda.current_device() and torch.cuda.is_available()",
        "assert x.cuda() is x and x.to('cuda:0') is x and x.to(x.device, x.dtype) is x",
        "assert torch.empty(2, device='cuda').device == x.new_empty(2, device=0).device",
        "with torch.cuda.device(x.device), torch.device('cuda'): torch.empty(3)",
        "torch.set_default_device('cuda'); torch.empty(3)",
        "with torch.autocast('cuda', enabled=False): torch.empty(3)",
        "with torch.inference_mode(): x.view(3, 4).t()",
        "torch.cuda.synchronize(); x.record_stream(torch.cuda.current_stream())",
        "with torch.profiler.record_function('a'), torch.cuda.nvtx.range('b'): print(x, f'{x}')",
        "assert x.data_ptr() % 16 == 0 and x[1:].data_ptr() & 15 == 4",
        "assert x.data_ptr() == x.view(3, 4).data_ptr() != torch.empty(3).data_ptr()",
        "assert x[2:].data_ptr() - x.data_ptr() == 8 and x[2:].untyped_storage().nbytes() == 48",
        "assert not torch.empty(2, device='cpu', pin_memory=True).is_cuda",
    ],
)
def test_wrappers_see_a_gpu(tmp_path, line):
    assert capture_source(tmp_path, body(line, "return copied(x)")).names() == ["launch"]


def test_moving_between_host_and_gpu_copies(tmp_path):
    source = body(
        "host = x.cpu()", "assert (host * 2).is_cpu", "host.zero_()", "return host.cuda()"
    )
    captured = capture_source(tmp_path, source)
    assert captured.names() == ["_to_copy", "mul", "full", "_to_copy"]
    assert Replay(captured.variant, "program").memory[0].min() >= 1


def test_custom_ops_autograd_functions_and_compiled_functions_are_followed(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        @torch.library.custom_op("test::new", mutates_args=(), device_types="cuda")
        def new(x: torch.Tensor) -> torch.Tensor:
            assert x.is_cuda
            return copied(x)

        @torch.library.triton_op("test::wrapped", mutates_args=("out",))
        def wrapped(out: torch.Tensor, x: torch.Tensor) -> None:
            torch.library.wrap_triton(copy)[(2,)](out, x, 12, BLOCK=8)

        library = torch.library.Library("test", "FRAGMENT")
        library.define("old(Tensor x) -> Tensor")
        library.impl("old", lambda x: copied(x + torch.ones(1, device=x.device)), "CUDA")

        class Copy(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                return copied(x)

        @torch.compile(dynamic=True)
        def kernel(x):
            wrapped(x, Copy.apply(torch.ops.test.old(new(x))))
    """,
    )
    assert captured.names() == ["launch", "full", "add", "launch", "launch", "launch"]


def test_the_gpus_own_kernel_wins_over_a_fallback_and_over_atens(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        library = torch.library.Library("test", "FRAGMENT")
        library.define("both(Tensor x) -> Tensor")
        library.impl("both", lambda x: x + 1, "CompositeImplicitAutograd")
        library.impl("both", copied, "CUDA")
        aten = torch.library.Library("aten", "IMPL")
        aten.impl("aten::exp", copied, "CUDA")

        def kernel(x):
            return torch.ops.test.both(x).exp().softmax(0)
    """,
    )
    assert captured.names() == ["launch", "launch", "amax", "sub", "exp", "sum", "div"]


def test_integers_are_read_and_lean_confirms_those_that_a_kernel_was_given(tmp_path):
    captured = capture_source(
        tmp_path,
        WITH_INTEGERS
        + body(
            "assert ids.tolist() == [3, 1, 1, 2] and ids.numpy().sum() == 7",
            "copied(ids)",
            "size = int(ids.max()) + ids[0].item()  # here",
            "return x[:size]",
            parameters="x, ids",
        ),
    )
    assert captured.names() == ["launch", "amax", "expect", "expect"]
    assert [step["values"] for step in captured.steps()[2:]] == [[3], [3]]
    assert captured.steps()[2]["line"] == marked_line(captured.task)
    assert captured.variant["program"]["outputs"][0]["shape"] == [6]


def test_ops_without_semantics_fold_on_known_integers(tmp_path):
    source = WITH_INTEGERS + body("copied(ids)", "return ids.bincount()", parameters="x, ids")
    captured = capture_source(tmp_path, source)
    assert captured.names() == ["launch", "expect"]
    (output,) = captured.variant["program"]["outputs"]
    assert captured.variant["allocations"][output["alloc"]]["init"] == {"values": [0, 2, 1, 1]}


def test_a_write_is_seen_through_calls_and_loops_and_only_there(tmp_path):
    source = """
        @triton.jit
        def bump(p):
            tl.atomic_add(p, 1)

        @triton.jit
        def walk(read, written):
            for _ in range(tl.load(read)):
                bump(written)
                read += 1
                written += tl.load(read)

        def kernel(x):
            read, written = torch.ones(4, dtype=torch.int32), torch.zeros(4, dtype=torch.int32)
            walk[(1,)](read, written)
            return x[: %s[0]]  # here
    """
    assert capture_source(tmp_path, source % "read").names()[-1] == "expect"
    capture_source(tmp_path, source % "written").fails("unsupported", "a kernel computed")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x[0].item()", "a float that the task leaves open"),
        ("if x.sum() > 0: pass", "depends on a value that is left open"),
        ("x.numpy()", "a float that the task leaves open"),
        ("torch.tensor([x[0], x[1]])", "a float that the task leaves open"),
        ("torch.equal(x, x)", "a float that the task leaves open"),
        ("s = torch.ones(2); copied(s); float(s[0])", "a kernel may have written"),
        ("copied(ids).tolist()", "an integer that a kernel computed"),
        ("torch.empty(3, dtype=torch.int32).tolist()", "unwritten memory"),
        ("x[x > 0]", "indexing by a mask"),
        ("x.nonzero()", "no semantics on floats"),
        ("torch.rand(3, device='cuda')", "is random"),
        ("torch.nn.functional.dropout(x, 0.5)", "is random"),
        ("x.lgamma()", "aten.lgamma.default has no semantics"),
        ("torch.view_as_complex(x.view(6, 2))", "complex"),
        ("torch.tensor([x.data_ptr()], dtype=torch.int64)", "address"),
        ("ids[0] = x.data_ptr()", "address"),
        ("copy[(1,)](x, x, x.data_ptr(), 8)", "address"),
        ("x.data_ptr() % 4096", "address"),
        ("x.untyped_storage().fill_(0)", "storage"),
        ("x.__dlpack__()", "outside PyTorch"),
        ("x[1:] += x[:-1]", "writes to memory that it also reads"),
        ("x.resize_(100)", "resized"),
        ("torch.ops._C.rms_norm(x)", "torch.ops._C.rms_norm is not registered"),
        ("triton.testing.do_bench(lambda: copied(x))", "times kernels"),
        ("with torch.autocast('cuda'): pass", "autocast"),
        ("int(torch.Tensor.data_ptr(x))", "address"),
        ("torch.cuda.CUDAGraph()", "CUDA graphs"),
    ],
)
def test_what_cannot_be_recorded_is_unsupported(tmp_path, line, message):
    source = WITH_INTEGERS + body(f"{line}  # here", "return copied(x)", parameters="x, ids")
    capture_source(tmp_path, source).fails("unsupported", message)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["try: x[0].item()  # here", "except: pass"], "leaves open"),
        (["import random; x = x * random.random()"], "draws random numbers"),
        (
            ["import numpy; a = numpy.ones(12); x = x * torch.from_numpy(a); a[0] = 2"],
            "outside PyTorch",
        ),
        (["import threading; t = threading.Thread(target=x.zero_); t.start(); t.join()"], "thread"),
    ],
)
def test_escapes_are_noticed_afterwards(tmp_path, lines, message):
    capture_source(tmp_path, body(*lines, "return copied(x)")).fails("unsupported", message)


def test_data_is_an_alias_and_may_be_rebound(tmp_path):
    source = body("x.data.mul_(2)", "y = torch.empty(3)", "y.data = x[2:]", "return y")
    captured = capture_source(tmp_path, source)
    assert captured.steps()[0]["outputs"][0]["alloc"] == 0
    (output,) = captured.variant["program"]["outputs"]
    assert (output["alloc"], output["offset"], output["shape"]) == (0, 2, [10])


def test_streams_must_be_ordered(tmp_path):
    source = """
        def kernel(x):
            main, side = torch.cuda.current_stream(), torch.cuda.Stream()
            y = x + 1
            %s
            with torch.cuda.stream(side):
                z = copied(y)
            %s
            return z
    """
    before, after = "side.wait_stream(main)", "main.wait_event(side.record_event())"
    assert capture_source(tmp_path, source % (before, after)).names() == ["add", "launch"]
    capture_source(tmp_path, source % ("", after)).fails("unsupported", "two streams")
    capture_source(tmp_path, source % (before, "")).fails("unsupported", "two streams")


def test_a_kernel_needs_its_tensors_on_the_gpu(tmp_path):
    def launching_on(tensor):
        return capture_source(tmp_path, body(f"copy[(1,)]({tensor}, x, 2, 8)  # here", "return x"))

    launching_on("torch.empty(2, device='cpu')").fails("error", "which is on the CPU")
    launching_on("x.cpu() + 1").fails("error", "which is on the CPU")
    assert "with no device=, is on the GPU" in launching_on("torch.ones(2) * 2")["assumptions"][0]
    for tensor in ("torch.empty(2).cuda()", "x.cpu().pin_memory()", "torch.empty_like(x)"):
        assert launching_on(tensor)["assumptions"] == []


def test_a_tensor_kept_for_the_next_call_is_an_assumption(tmp_path):
    source = "cache = {}\n" + body("return cache.setdefault(len(x), copied(x))")
    (assumption,) = capture_source(tmp_path, source)["assumptions"]
    assert assumption.startswith("kernel() has not been called before: it keeps the tensor made at")
