"""Runs the Torch steps of a captured program with PyTorch, over plain buffers."""

import torch

UNWRITTEN = 77  # what the tests find in a cell that nothing has written


class Replay:
    """`floats` gives the storage of each open allocation by name. Others get random values."""

    def __init__(self, variant, side, floats=None):
        self.memory = [self._initial(entry, floats or {}) for entry in variant["allocations"]]
        for step in variant[side]["steps"]:
            self._run(step)
        self.outputs = [self.view(view) for view in variant[side]["outputs"]]

    def view(self, view):
        flat = self.memory[view["alloc"]].view(getattr(torch, view["dtype"]))
        return flat.as_strided(view["shape"], view["strides"], view["offset"])

    @staticmethod
    def _initial(entry, floats):
        dtype = getattr(torch, entry["dtype"])
        if entry["init"] == "unwritten":
            return torch.full((entry["count"],), UNWRITTEN).to(dtype)
        if "floats" in entry["init"]:
            return (
                floats.get(entry["name"], torch.rand(entry["count"]) + 1)
                .to(dtype)
                .flatten()
                .clone()
            )
        if "indices" in entry["init"]:
            return torch.tensor(
                floats.get(entry["name"], entry["init"]["indices"]["example"]), dtype=dtype
            )
        values = [float(v) if isinstance(v, str) else v for v in entry["init"]["values"]]
        return torch.tensor(values, dtype=dtype)

    def _argument(self, argument, is_tensor=False):
        if argument is None:
            return None
        ((kind, value),) = argument.items()
        if kind == "tensor":
            return self.view(value)
        if kind == "list":
            return [self._argument(item) for item in value]
        if kind == "dtype":
            return getattr(torch, value)
        if kind == "float":
            return torch.tensor(float(value), dtype=torch.float64) if is_tensor else float(value)
        return torch.tensor(value) if is_tensor else value

    def _run(self, step):
        if step["kind"] == "expect":
            assert self.view(step["view"]).flatten().tolist() == step["values"]
            return
        _, name, overload = step["op"].split(".")
        op = getattr(getattr(torch.ops.aten, name), overload)
        tensors = {a.name for a in op._schema.arguments if str(a.type) == "Tensor"}
        results = op(**{k: self._argument(v, k in tensors) for k, v in step["args"].items()})
        results = [results] if isinstance(results, torch.Tensor) else results
        for result, output in zip(results, step["outputs"], strict=True):
            assert list(result.shape) == output["shape"]
            self.view(output).copy_(result)
