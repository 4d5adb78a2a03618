"""Runs a function in a forked copy of this process.

The reference and each variant of the wrapper get their own, so none sees the Python state that
another leaves behind: caches, globals, or tensors reshaped in place.
"""

import os
import pickle
import signal
import sys
import traceback
import warnings
from collections.abc import Callable

from lark_verify.problems import Place, TaskError


def fork() -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of idle threads
        return os.fork()


def isolated[T](function: Callable[[], T], what: str, place: Place) -> T:
    reader, writer = os.pipe()
    child = fork()
    if child == 0:
        try:
            with os.fdopen(writer, "wb") as pipe:
                pickle.dump(function(), pipe)
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status != 0 or not answer:
        how = signal.Signals(-status).name if status < 0 else f"exit status {status}"
        raise TaskError(f"{what} ended the process ({how})", place)
    result: T = pickle.loads(answer)
    return result
