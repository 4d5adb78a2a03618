"""The part of `lark record` that runs inside the recorded program.

That may be any Python from 3.9 on, with its own PyTorch and Triton, so only `stand_in` imports
`lark_verify`. Nothing here may fail the program, and what is not recorded is counted.
"""


class NotRecorded(Exception):
    """Says why a launch gets no task."""
