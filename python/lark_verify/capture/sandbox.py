"""Moves a fork of the capture server into a sandbox that bubblewrap has made for one job.

bubblewrap can only start a program, and PyTorch is slow to start. So it starts `cat`, which holds
the namespaces open, and the fork joins them. When `cat` is killed, so is all that the task started.
"""

import ctypes
import json
import os
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from lark_verify.capture.isolation import fork

_NAMESPACES = 0x7E020000  # CLONE_NEW{NS,CGROUP,UTS,IPC,USER,PID,NET}
_PIDFD_OPEN = 434
_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _start(command: list[str]) -> tuple[subprocess.Popen[bytes], int]:
    """Gives bubblewrap and the id of `cat`, once that runs."""
    reader, writer = os.pipe()
    pipe = subprocess.PIPE
    bubblewrap = subprocess.Popen(
        [*command, "--info-fd", str(writer), "cat"],
        bufsize=0,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        pass_fds=[writer],
    )
    os.close(writer)
    assert bubblewrap.stdin and bubblewrap.stdout and bubblewrap.stderr
    with suppress(BrokenPipeError):
        bubblewrap.stdin.write(b"\n")
    if not bubblewrap.stdout.read(1):
        raise OSError(bubblewrap.stderr.read(2000).decode(errors="replace"))
    with os.fdopen(reader) as info:
        return bubblewrap, json.load(info)["child-pid"]


def _join(holder: int) -> None:
    """Only our children enter the process namespace, so the task never sees this process."""
    os.setns(_checked(_libc.syscall(_PIDFD_OPEN, holder, 0)), _NAMESPACES)
    header, none = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    _checked(_libc.capset(header, none))


def end_with_parent() -> None:
    _checked(_libc.prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0))


def run(command: list[str], work: Callable[[], NoReturn]) -> str:
    """One line: the exit status of `work`, or what went wrong with the sandbox.

    `work` must close the descriptors that it inherits.
    """
    try:
        end_with_parent()
        bubblewrap, holder = _start(command)
        _join(holder)
        child = fork()
    except OSError as error:
        return f"no sandbox: {' '.join(str(error).split())}"
    if child == 0:
        os.setsid()  # A signal to its group would reach the server.
        work()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with suppress(ProcessLookupError):
        os.kill(holder, signal.SIGKILL)
    bubblewrap.wait()
    return str(status)
