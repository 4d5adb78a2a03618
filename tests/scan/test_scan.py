"""`lark scan` on small libraries. It runs none of their code, so these take no time."""

import json
import subprocess
import textwrap

import pytest

KERNEL = "@triton.jit\ndef {}(p):\n    tl.store(p, 0)\n"
TRITON = "import triton\nimport triton.language as tl\n"


@pytest.fixture
def scan(lark, tmp_path):
    def run(files, *options):
        for name, text in files.items():
            (path := tmp_path / "lib" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(textwrap.dedent(text).encode())
        done = lark.run("scan", tmp_path / "lib", "--json", *options)
        assert done.status == 0, done.stderr
        document = json.loads(done.stdout)
        assert document["schema"] == 1
        (coverage,) = document["coverage"]
        return coverage

    return run


def found(coverage):
    return {kernel["name"]: kernel["language"] for kernel in coverage["kernels"]}


def test_every_spelling_of_a_triton_kernel_is_found(scan):
    source = '''\
    import functools
    import triton as tr
    from triton import jit as compiled, language as L
    from triton.experimental import gluon
    from pkg.compat import mystery, triton
    quick = functools.partial(tr.jit, debug=False)
    raise SystemExit("this module is never run")

    @triton.autotune(
        configs=[triton.Config({"B": 1})],  # def not_this(
        key=[],
    )
    @triton.heuristics({"E": lambda a: True})
    @triton.jit(do_not_specialize=["n"])
    def stacked(p, n): pass
    @tr.jit
    def renamed_module(p): pass
    @compiled
    def renamed_decorator(p): pass
    @quick
    def partial(p): pass
    @gluon.jit
    def in_gluon(p): pass
    @mystery
    def by_its_body(p):
        L.store(p + L.program_id(0), 0)
    def called(p): pass
    def called_with_options(p): pass
    one, two = triton.jit(called), triton.jit(debug=True)(called_with_options)
    def factory():
        @triton.jit
        def kernel(p): pass
        return kernel
    class Op:
        @staticmethod
        @triton.jit
        def kernel(p): pass

    # @triton.jit
    def commented(p): pass
    TEXT = f"""{one["x"]:'>4} {{
    @triton.jit
    def quoted(p): pass
    """
    @torch.jit.script
    def scripted(x): pass
    '''
    coverage = scan({"pkg/ops.py": "\ufeff" + textwrap.dedent(source).replace("\n", "\r\n")})
    names = "stacked renamed_module renamed_decorator partial by_its_body called"
    names += " called_with_options factory.kernel Op.kernel"
    assert found(coverage) == dict.fromkeys(names.split(), "triton") | {"in_gluon": "gluon"}
    assert coverage["kernels"][0]["line"] == 15
    assert coverage["unreadable"] == []


def test_device_functions_are_not_kernels(scan):
    helpers = TRITON + "".join(map(KERNEL.format, ["put", "dotted", "both", "unused"]))
    helpers += "@triton.jit\ndef unused_value(x):\n    return x\n"
    user = TRITON + textwrap.dedent("""
    from .helpers import both, put as write
    from . import helpers
    @triton.jit
    def local(p): pass
    @triton.jit
    def entry(p):
        write(p); both(p); local(p); helpers.dotted(p)
    """)
    host = "from pkg.helpers import both\ndef run(x):\n    both[(1,)](x)\n"
    coverage = scan({"pkg/helpers.py": helpers, "pkg/user.py": user, "pkg/host.py": host})
    assert set(found(coverage)) == {"both", "unused", "entry"}
    assert coverage["device_functions"] == 4


def test_cuda_definitions_are_found_and_declarations_are_not(scan):
    source = r"""
    // __global__ void commented() {}
    /* __global__ void in_block() {} */
    const char* text = "__global__ void quoted() {"; char brace = '{'; int n = 1'000;
    const char* raw = R"x(" __global__ void in_raw() { )" )x";
    __global__ void declared(int*);
    #define INSTANCE(T) template __global__ void a::b::bounded<T>(T*)
    #define DEFINE(NAME) \
      extern "C" __global__ void NAME##_kernel(int* p) { *p = 0; }
    namespace a::b {
    template <class T, int N = (1 > 2)>
    __global__ void __launch_bounds__(N * 2, max(1, 2))
    bounded(T* p) { if (p) { *p = 0; } }
    template <> __global__ void bounded<float, 1>(float* p) {}
    namespace {
    template <int W> static __global__ std::enable_if_t<(W > 0) && fits(W)> chosen(int*) {}
    }
    #if WIDE
    __global__ void branched(long n) { if (n) {
    #else
    __global__ void branched(int n) { if (n) {
    #endif
    } }
    }
    #if 0
    __global__ void dropped() { it's gone
    #else
    MY_BOUNDS(8) __global__ void kept(int* p) {}
    #endif
    INSTANCE(int);
    void host() { kept<<<1, 1>>>(nullptr); }
    ENTRY void marked(int* p) {}
    DEFINE(first)
    DEFINE(second)
    """
    files = {"k.cu": source, "entry.h": "#define ENTRY __global__ __launch_bounds__(64)\n"}
    files["r.hip"] = "__global__ void amd() {}"
    files["inline.py"] = 'SOURCE = """\n__global__ void in_string(int* p) {}\n"""\n'
    coverage = scan(files)
    names = "DEFINE a::b::bounded a::b::chosen a::b::branched kept marked in_string"
    assert found(coverage) == dict.fromkeys(names.split(), "cuda") | {"amd": "hip"}
    lines = {kernel["name"]: kernel["line"] for kernel in coverage["kernels"]}
    assert (lines["a::b::bounded"], lines["in_string"]) == (13, 2)
    assert coverage["unreadable"] == []


def test_the_denominator_says_what_it_leaves_out(scan, lark, tmp_path):
    other = """
    import cutlass.cute as cute, tilelang
    import tilelang.language as T
    @cute.kernel
    def in_cute(x): pass
    @cute.jit
    def its_host(x): pass
    @tilelang.jit
    def in_tilelang():
        @T.prim_func
        def main(x): pass
    """
    files = {"pkg/__init__.py": other, "third_party/x.cu": "__global__ void theirs() {}"}
    for name in ("pkg/third_party/shipped.py", "tests/k.py", "pkg/test_k.py", ".venv/k.py"):
        files[name] = TRITON + KERNEL.format("k")
    files["pkg/broken.py"] = TRITON + KERNEL.format("before") + "x = (1,\n"
    files["open.cu"] = "\n__global__ void open() {"
    coverage = scan(files)
    assert found(coverage) == {
        "in_cute": "cute-dsl",
        "in_tilelang": "tilelang",
        "k": "triton",
        "before": "triton",
        "open": "cuda",
    }
    assert coverage["totals"]["kernels"] == coverage["totals"]["uncovered"] == 5
    left_out = {part["path"]: part["kernels"] for part in coverage["left_out"]}
    assert left_out == {"pkg/test_k.py": 1, "tests": 1, "third_party": 1}
    flaws = {(file["file"], file["line"]) for file in coverage["unreadable"]}
    assert flaws == {("pkg/broken.py", 6), ("open.cu", 2)}
    text = lark.run("scan", tmp_path / "lib").stdout
    assert "pkg/broken.py:6: this bracket is never closed" in text
    assert "1 kernel in tests" in text


def test_a_repository_is_read_at_its_ref_and_a_package_without_its_neighbours(scan, lark, tmp_path):
    files = {"python/pkg/__init__.py": TRITON + KERNEL.format("k"), "python/setup.py": ""}
    files |= {"csrc/k.cu": "__global__ void beside() {}"}
    scan(files)

    def kernels(library):
        done = lark.run("scan", library, "--json", "--cache-dir", tmp_path / "cache")
        document = json.loads(done.stdout)
        return document["libraries"][0], [k["file"] for k in document["coverage"][0]["kernels"]]

    assert kernels(tmp_path / "lib/python/pkg")[1] == ["python/pkg/__init__.py"]
    git = ("git", "-C", tmp_path / "lib", "-c", "user.name=t", "-c", "user.email=t@example.org")
    for words in ("init -q", "add .", "commit -qm one", "tag one", "rm -qr csrc", "commit -qm two"):
        subprocess.run([*git, *words.split()], check=True)
    library, listed = kernels(f"git+file://{tmp_path}/lib@one")
    assert (library["ref"], listed) == ("one", ["csrc/k.cu", "python/pkg/__init__.py"])


def launch(kernel, source, line, grid=(1, 1, 1)):
    return {
        "kernel": kernel,
        "file": f"/gone/{source}",
        "source": source,
        "line": line,
        "grid": grid,
    }


def result(name, verdict, *launches, **more):
    library = {"name": "lib"}
    known = {"id": name, "name": name, "path": f"{name}.py", "library": library}
    return known | {"verdict": verdict, "launches": launches} | more


def test_launches_are_matched_by_file_and_never_overcounted(scan, tmp_path):
    python = TRITON + "".join(map(KERNEL.format, ["same", "empty", "guilty", "innocent", "stuck"]))
    cuda = "namespace x { template <int> __global__ void k() {} }\n"
    cuda += "namespace y { __global__ void k() {} }\nMADE_ELSEWHERE(missed)\n"
    files = {"a.py": python, "b.py": python, "k.cu": cuda, "task.py": TRITON + KERNEL.format("own")}
    results = [
        result("one", "proved", launch("same", "a.py", 4), launch("empty", "a.py", 7, (0, 1, 1))),
        result("two", "unknown", launch("same", "a.py", 99)),
        result("three", "proved", *(launch(f"x::k<{n}>", "k.cu", 1) for n in (1, 2))),
        result("four", "safe", launch("missed", "k.cu", 3), launch("vanished", "gone.py", 1)),
        result("five", "proved", launch("own", "task.py", 4), path=str(tmp_path / "lib/task.py")),
        result("six", "proved", launch("same", "b.py", 4), library={"name": "another"}),
        result(
            "seven",
            "refuted",
            *(launch("guilty", "a.py", 10), launch("innocent", "a.py", 13)),
            findings=[{"file": "/gone/a.py", "source": "a.py", "line": 11, "witness": {}}],
        ),
        result("eight", "unsupported", problem={"file": str(tmp_path / "lib/a.py"), "line": 17}),
    ]
    (saved := tmp_path / "results.json").write_text(json.dumps({"schema": 1, "results": results}))
    coverage = scan(files, "--results", saved)
    covered = {
        (kernel["file"], kernel["name"]): (kernel["verdict"], *kernel["tasks"])
        for kernel in coverage["kernels"]
        if kernel["tasks"]
    }
    assert covered == {
        ("a.py", "same"): ("proved", "one", "two"),
        ("a.py", "guilty"): ("refuted", "seven"),
        ("a.py", "innocent"): ("unknown", "seven"),
        ("a.py", "stuck"): ("unsupported", "eight"),
        ("k.cu", "x::k"): ("proved", "three"),
        ("k.cu", "missed"): ("safe", "four"),
    }
    counts = {"kernels": 13, "proved": 2, "safe": 1, "refuted": 1, "undecided": 2, "uncovered": 7}
    assert coverage["totals"] == counts
    assert coverage["by_language"]["cuda"]["kernels"] == 3


def test_a_wrong_value_counts_against_every_kernel_of_its_task(scan, tmp_path):
    finding = {"kind": "wrong-value", "file": "/gone/a.py", "source": "a.py", "line": 8}
    launches = launch("first", "a.py", 4), launch("last", "a.py", 7)
    results = [result("both", "refuted", *launches, findings=[finding])]
    (saved := tmp_path / "results.json").write_text(json.dumps({"schema": 1, "results": results}))
    python = TRITON + KERNEL.format("first") + KERNEL.format("last")
    assert scan({"a.py": python}, "--results", saved)["totals"]["refuted"] == 2


@pytest.mark.parametrize("text", ["", "[]", '{"schema": 2}', '{"schema": 1, "results": [1]}'])
def test_bad_results_are_named(lark, tmp_path, text):
    (saved := tmp_path / "bad.json").write_text(text)
    done = lark.run("scan", tmp_path, "--results", saved)
    assert (done.status, done.stdout) == (2, "")
    assert f"{saved}: " in done.stderr


def test_a_missing_library_is_named(lark, tmp_path):
    done = lark.run("scan", tmp_path / "missing")
    assert done.status == 2
    assert "missing" in done.stderr


def test_a_near_miss_for_a_library_gets_a_hint(lark, tmp_path):
    (tmp_path / "ops.py").touch()
    (tmp_path / "suite.yaml").write_text("tasks: [ops.py]\nlibrary: {path: .}\n")
    hints = {"mylib": "mylib==1.2.3", "ops.py": "it is a file", "suite.yaml": "libraries: {NAME:"}
    for word, hint in hints.items():
        done = lark.run("scan", word, cwd=tmp_path)
        assert (done.status, hint in done.stderr) == (2, True), done.stderr


def test_a_bare_repository_is_read_at_its_head(lark, tmp_path):
    (work := tmp_path / "work").mkdir()
    (work / "ops.py").write_text(TRITON + KERNEL.format("fill"))
    git = ("git", "-C", work, "-c", "user.name=a", "-c", "user.email=a@example.com")
    for command in ("init", "add .", "commit -m one", "clone --bare . ../lib.git"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    done = lark.run("scan", tmp_path / "lib.git", "--json", "--cache-dir", tmp_path / "cache")
    assert found(json.loads(done.stdout)["coverage"][0]) == {"fill": "triton"}


@pytest.mark.long
def test_a_name_alone_is_the_shipped_suite(lark, tmp_path):
    done = lark.run("scan", "vllm", "--no-capture", "--json", cwd=tmp_path)
    (coverage, *_) = json.loads(done.stdout)["coverage"]
    assert (coverage["library"], coverage["totals"]["kernels"] > 1000) == ("vllm", True)
