"""Compiles a library's sources when a capture asks, for `library_cache`.

It runs beside the capture in a sandbox of its own, and runs none of the task's or the library's
code. A task may have written the requests. So they only name a source and its options, all of
which are in the product's key.
"""

import json
import os
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from lark_verify.cuda import cache, compiler, gpu
from lark_verify.cuda.library_cache import address_of
from lark_verify.cuda.options import Options
from lark_verify.problems import Json, Problem

_LONGEST_REQUEST = 64 << 20


def listen(path: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    with address_of(path) as address:
        listener.bind(address)
    listener.listen()
    return listener


def carry_out(request: Json) -> None:
    """Raises `ValueError` for what a task may not ask."""
    if "text" in request:
        if "/" in request["name"]:
            raise ValueError("a kept file has a plain name")
        cache.keep(request["name"], request["text"])
        return
    options, source = Options.from_json(request["options"]), Path(request["source"])
    if not source.is_absolute() or not options.name_only_inputs():
        raise ValueError(f"{source} cannot be compiled with {options}")
    gpu.show_architecture(request["arch"])
    unit = compiler.Unit(source, options, bool(request["is_cuda"]))
    compiler.compiled(unit, compiler.Side[request["side"]])


def _answer(connection: socket.socket) -> None:
    """After a failure the task compiles for itself, and reports what that says."""
    with connection, suppress(Exception, Problem), connection.makefile("rb") as lines:
        carry_out(json.loads(lines.readline(_LONGEST_REQUEST)))


def serve(listener: socket.socket, folder: str) -> NoReturn:
    """It uses the shared headers that there are. Only the task asks for more."""
    os.environ.update(LARK_TASK_CACHE=folder, LARK_WANTED=os.devnull)
    while True:
        threading.Thread(target=_answer, args=(listener.accept()[0],)).start()
