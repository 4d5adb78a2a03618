"""`lark record` puts this folder on PYTHONPATH, so each Python of the program begins here."""

import importlib.util
import os
import sys
from importlib.machinery import PathFinder


def _begin_recording() -> None:
    try:
        from lark_record import start

        start.when_imported()
    except Exception as error:
        print(f"lark: this Python's launches are not recorded: {error!r}", file=sys.stderr)


def _run_hidden_one() -> None:
    """Python runs only the first `sitecustomize` on its path."""
    here = os.path.dirname(os.path.realpath(__file__))
    others = [folder for folder in sys.path if os.path.realpath(folder) != here]
    spec = PathFinder.find_spec(__name__, others)
    if spec is not None and spec.loader is not None:
        module = sys.modules[__name__] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


_begin_recording()
_run_hidden_one()
