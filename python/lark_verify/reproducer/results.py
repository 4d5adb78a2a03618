"""What a run leaves behind, and where two runs differ by more than rounding."""

import io
import math
from dataclasses import dataclass, field

import torch

from lark_verify.problems import Json


@dataclass
class Results:
    """The returned tensors by path, and the whole storage of each argument by name."""

    outputs: dict[str, torch.Tensor] = field(default_factory=dict)
    arguments: dict[str, torch.Tensor] = field(default_factory=dict)

    def __getstate__(self) -> bytes:
        """Pickle cannot load a tensor of fp8 or of a wide unsigned type, and `torch.load` can."""
        saved = io.BytesIO()
        torch.save((self.outputs, self.arguments), saved)
        return saved.getvalue()

    def __setstate__(self, state: bytes) -> None:
        self.outputs, self.arguments = torch.load(io.BytesIO(state), weights_only=False)


def _as_number(text: object) -> float:
    try:
        return float(str(text))
    except ValueError:
        return math.nan


def _predicted_cell(got: Results, want: Results, witness: Json) -> tuple[str, float, float] | None:
    """The witness's own cell, if the two differ there by at least half of what it says."""
    if "output" in witness and "index" in witness:
        name, index = list(got.outputs)[witness["output"]], tuple(witness["index"])
        mine, theirs = (list(r.outputs.values())[witness["output"]] for r in (got, want))
    elif witness.get("buffer") in got.arguments and "element" in witness:
        name, index = witness["buffer"], (witness["element"],)
        mine, theirs = got.arguments[name], want.arguments[name]
    else:
        return None
    gap = abs(_as_number(witness.get("got")) - _as_number(witness.get("want")))
    a, b = float(mine[index]), float(theirs[index])
    return (f"{name}{list(index)}", a, b) if abs(a - b) >= gap / 2 > 0 else None


def _first_difference(got: Results, want: Results) -> tuple[str, float, float] | None:
    pairs = [*zip(got.outputs.items(), want.outputs.values(), strict=True)]
    pairs += [
        (item, want.arguments[item[0]])
        for item in got.arguments.items()
        if item[0] in want.arguments
    ]
    for (name, mine), theirs in pairs:
        if mine.is_floating_point():
            tolerance = math.sqrt(torch.finfo(mine.dtype).eps)
            mine, theirs = mine.double(), theirs.double()
            differs = ~(mine.isclose(theirs, tolerance, tolerance) | theirs.isnan())
        else:
            differs = mine != theirs
        if differs.any():
            index = tuple(differs.nonzero()[0].tolist())
            return f"{name}{list(index)}", mine[index].item(), theirs[index].item()
    return None


def difference(got: Results, want: Results, witness: Json) -> tuple[str, float, float] | None:
    """A cell and its two values."""
    return _predicted_cell(got, want, witness) or _first_difference(got, want)
