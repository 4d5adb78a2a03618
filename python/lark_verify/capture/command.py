"""The command: one capture, or a server that forks one for each line that it reads.

Importing PyTorch takes several times as long as a capture. The server pays for that once. It runs
no task code itself, so nothing passes from one task to the next.
"""

import gc
import importlib
import json
import os
import select
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from lark_verify.capture import isolation, sandbox
from lark_verify.capture.isolation import fork
from lark_verify.capture.request import Request, parse_request
from lark_verify.problems import Json

# Variables that Python, PyTorch or Triton may have read before a fork could set them.
_READ_ON_IMPORT = ("PYTHON", "TORCH", "PYTORCH", "TRITON", "LD_", "NPY_", "ATEN_")
# What a capture would otherwise import on first use.
_LATE_IMPORTS = (
    "lark_verify.cuda.library_builder",
    "numpy.random",
    "triton.language.extra.cuda",
    "triton.language.extra.hip",
)


def exit_now(status: int) -> NoReturn:
    """Tearing PyTorch down is slow, and a task's threads must not keep the process alive."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _load(request: Request) -> ModuleType:
    """Imports PyTorch and Triton, which read the environment."""
    request.apply_environment()
    gc.disable()  # These imports make many objects and no garbage.
    module = importlib.import_module("lark_verify.capture.ranges")
    gc.enable()
    return module


def capture_to_file(request_path: Path, out: Path) -> int:
    try:
        request = parse_request(json.loads(request_path.read_text()))
    except (OSError, ValueError) as error:
        print(f"{request_path}: {error}", file=sys.stderr)
        return 2
    if "torch" in sys.modules and any(name.startswith(_READ_ON_IMPORT) for name in request.env):
        os.execl(sys.executable, sys.executable, "-m", "lark_verify.capture", request_path, out)
    out = out.absolute()  # The task may change the working directory.
    report = isolation.report = lambda result: out.write_text(json.dumps(result, allow_nan=False))
    report(_load(request).answer(request))
    return 0


def _leave_descriptors(log_file: str, but: int = 2) -> None:
    log = os.open(log_file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdin = os.fdopen(0, closefd=False)  # The old one has read ahead, into other jobs.
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.closerange(3, but)
    os.closerange(but + 1, 1 + max(map(int, os.listdir("/proc/self/fd"))))


def _start_builder(job: Json, address: str) -> None:
    """Its sandbox is made when the task first asks for something. It ends with this process."""
    builder = importlib.import_module("lark_verify.cuda.library_builder")
    with builder.listen(address) as listener:
        if fork() != 0:
            return
        try:
            sandbox.end_with_parent()
            _leave_descriptors(os.devnull, but=listener.fileno())
            select.select([listener], [], [])
            sandbox.run(job["sandbox"], lambda: builder.serve(listener, job["cache"]))
        finally:
            exit_now(0)


def _capture(job: Json) -> NoReturn:
    try:
        _leave_descriptors(job["log"])
        os.chdir(job.get("cwd", "."))
        os.environ.update(job.get("env", {}))
        if folders := job.get("python_path"):
            sys.path[1:1] = folders
            os.environ["PYTHONPATH"] = os.pathsep.join([os.environ["PYTHONPATH"], *folders])
        exit_now(capture_to_file(Path(job["request"]), Path(job["out"])))
    except BaseException:
        traceback.print_exc()
    exit_now(2)


def _serve_one(line: str, answer: int) -> NoReturn:
    """All that is known of a job stays in this fork, so that no later one finds it in memory."""
    try:
        job = json.loads(line)
        if "more" in job:
            job |= json.loads(Path(job["more"]).read_text())
        if "sandbox" not in job:
            _capture(job)
        if "builder" in job:
            _start_builder(job["builder"], job["env"]["LARK_BUILDER"])
        os.write(answer, sandbox.run(job["sandbox"], lambda: _capture(job)).encode())
    except BaseException:
        traceback.print_exc()
    exit_now(2)


def serve() -> int:
    """Reads lines of JSON with the paths `request`, `out`, `log` and perhaps `cwd`.

    `more` may name a file with further keys: `env`, `python_path`, bubblewrap's command as
    `sandbox`, and a `builder` with a `sandbox` and a `cache` of its own. Answers each with a line:
    the capture's exit status, or minus the signal that ended it, or else why there is no sandbox.
    """
    _load(Request(Path()))
    for name in _LATE_IMPORTS:
        importlib.import_module(name)
    importlib.import_module("lark_verify.tensors.cuda").bypass_dynamo()
    gc.freeze()
    for line in sys.stdin:
        reader, writer = os.pipe()
        child = fork()
        if child == 0:
            os.close(reader)
            _serve_one(line, writer)
        os.close(writer)
        with os.fdopen(reader) as pipe:
            answer = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        print(answer or status, flush=True)
    return 0
