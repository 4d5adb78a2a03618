"""A program to record. Its last launch reads past the end of a table."""

import sys

import torch
from tinylib import ops

x = torch.full((40,), 1234.5)
for _ in range(3):
    assert ops.scale(x[1::2], 2.0).tolist() == [2469.0] * 20

table = torch.randn(5, 8, device="cuda")
assert torch.equal(ops.gather(table, ops.reversed_order(5)), table.flip(0))
ops.gather(table, torch.tensor([0, 5, 2]))
print("done")
sys.exit(7)
