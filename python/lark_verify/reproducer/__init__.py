"""Shows a finding by running the task's own code, with none of LARK's semantics."""

import os
import sys
import traceback

from lark_verify.capture.request import parse_request
from lark_verify.problems import Json, Problem

SHOWN, NOT_SHOWN, CANNOT_RUN = 1, 0, 2

# The findings that show in the results. The others need the interpreter's view of each access.
_IN_RESULTS = ("wrong-value", "unwritten-output", "undefined-value")


def reproduce(request: Json, finding: Json) -> int:
    """Prints what happens, and returns the exit status."""
    parsed = parse_request(request)
    parsed.apply_environment()
    import torch

    on_gpu = finding["kind"] in _IN_RESULTS and torch.cuda.is_available()
    if not on_gpu:
        os.environ["TRITON_INTERPRET"] = "1"  # before Triton is imported
    from lark_verify.reproducer.show import show

    print(f"Running {parsed.task} {'on the GPU' if on_gpu else "in Triton's interpreter"}.")
    try:
        evidence = show(parsed, finding, on_gpu)
    except (Exception, Problem) as error:
        traceback.print_exception(error, file=sys.stderr)
        print("The task could not be run here.")
        return CANNOT_RUN
    print("\n".join(evidence) if evidence else f"The {finding['kind']} does not show.")
    return SHOWN if evidence else NOT_SHOWN
