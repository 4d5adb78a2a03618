"""The steps of a recorded program, and their JSON form."""

from dataclasses import dataclass
from typing import Any

import torch

from lark_verify.problems import Json, Place, Unsupported
from lark_verify.tensors.memory import dtype_name, json_number
from lark_verify.tensors.traced import Traced


def argument_json(value: Any) -> Json | None:
    if value is None:
        return None
    if isinstance(value, Traced):
        return {"tensor": value.to_json()}
    if isinstance(value, bool):
        return {"bool": value}
    if isinstance(value, int):
        return {"int": value}
    if isinstance(value, float):
        return {"float": json_number(value)}
    if isinstance(value, str):
        return {"str": value}
    if isinstance(value, torch.dtype):
        return {"dtype": dtype_name(value)}
    if isinstance(value, list | tuple):
        return {"list": [argument_json(item) for item in value]}
    raise Unsupported(f"an argument of type {type(value).__name__} is not supported")


def torch_step(name: str, arguments: dict[str, Any], outputs: list[Traced], place: Place) -> Json:
    return {
        "kind": "torch",
        "op": name,
        **place.to_json(),
        "args": {key: argument_json(value) for key, value in arguments.items()},
        "outputs": [output.to_json() for output in outputs],
    }


def expect_step(view: Traced, values: list[int], place: Place) -> Json:
    return {"kind": "expect", "view": view.to_json(), "values": values, **place.to_json()}


@dataclass(frozen=True)
class Kernel:
    """One specialisation of a Triton kernel."""

    name: str
    place: Place
    ir: str
    literals: tuple[float | str, ...]

    def to_json(self) -> Json:
        body = {"ir": self.ir, "literals": list(self.literals)}
        return {"name": self.name, **self.place.to_json(), **body}
