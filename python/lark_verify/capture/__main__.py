"""python -m lark_verify.capture REQUEST.json OUT.json | --serve"""

import os
import sys
from pathlib import Path

from lark_verify.capture.command import capture_to_file, exit_now, serve

if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--serve"]:
            exit_now(serve())
        case [request, out]:
            os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
            exit_now(capture_to_file(Path(request), Path(out)))
        case _:
            print(f"usage: {__doc__}", file=sys.stderr)
            sys.exit(2)
