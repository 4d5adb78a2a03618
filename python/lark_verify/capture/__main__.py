"""python -m lark_verify.capture REQUEST.json OUT.json"""

import gc
import json
import os
import sys
from pathlib import Path

from lark_verify.capture.request import read_request


def main(arguments: list[str]) -> int:
    if len(arguments) != 2:
        print(f"usage: {__doc__}", file=sys.stderr)
        return 2
    try:
        request = read_request(Path(arguments[0]))
    except (OSError, ValueError) as error:
        print(f"{arguments[0]}: {error}", file=sys.stderr)
        return 2
    out = Path(arguments[1]).absolute()  # the task may change the working directory
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    request.apply_environment()

    gc.disable()  # These imports make many objects and no garbage.
    from lark_verify.capture.run import capture  # PyTorch and Triton read the environment

    gc.enable()
    out.write_text(json.dumps(capture(request), allow_nan=False))
    return 0


if __name__ == "__main__":
    status = main(sys.argv[1:])
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # Tearing PyTorch down is slow, and a task's threads must not keep us here.
