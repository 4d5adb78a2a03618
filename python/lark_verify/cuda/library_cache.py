"""A capture's side of the compiled files that all tasks of a library share.

A task can only read them, and checks what each was made from against its own files. It asks
`library_builder` for what is missing. If that fails in any way, it compiles for itself.
"""

import json
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lark_verify.cuda import cache, dependencies
from lark_verify.problems import Json


@contextmanager
def address_of(path: str) -> Iterator[str]:
    """A socket's own path may have only 107 bytes."""
    folder = os.open(os.path.dirname(path), os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{os.path.basename(path)}"
    finally:
        os.close(folder)


def _ask(request: Json) -> None:
    """The builder hangs up when it is done."""
    with (
        suppress(OSError),
        socket.socket(socket.AF_UNIX) as builder,
        address_of(os.environ["LARK_BUILDER"]) as address,
    ):
        builder.connect(address)
        builder.sendall(json.dumps(request, default=str).encode() + b"\n")
        builder.recv(1)


def _obtained(find: Callable[[], Path | None], request: Json) -> Path | None:
    if (path := find()) is not None:
        return path
    _ask(request)
    return find()


def may_hold(source: Path) -> bool:
    """Whether the builder sees it. It sees none of the task's own files."""
    folder = cache.of_library()
    seen = [folder, *json.loads(os.environ["LARK_BUILDER_SEES"])] if folder else []
    return any(map(source.is_relative_to, seen))


def keep(name: str, text: str) -> Path:
    """Like `cache.keep`, for a text that is made from the library's sources."""
    folder, request = cache.of_library(), {"name": name, "text": text}
    path = folder and _obtained(lambda: cache.find_kept(folder, name, text), request)
    return path or cache.keep(name, text)


def product(key: Any, suffix: str, request: Json) -> Path | None:
    folder = cache.of_library()
    return folder and _obtained(
        lambda: cache.find_product(folder, key, suffix, dependencies.unchanged), request
    )
