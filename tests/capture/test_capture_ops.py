"""Recorded steps give what PyTorch gives: values, dtypes, strides, and what the arguments hold."""

import pytest
import torch
from capturing import capture_source
from replaying import Replay

from lark_verify.tensors.core_ops import CORE

SCOPE = "import math, torch\nimport torch.nn.functional as F\n"
IDS = [2, 0, 2]

# Each is the body of a function of x (4 x 6), y (4 x 6) and ids.
CASES = {
    "reductions": "return x.sum(), x.prod(), x.mean(0), x.max(), x.min(), *x.max(1), *x.min(0)",
    "moments": "return x.var(1), x.std(), *torch.var_mean(x, 0, correction=0), *torch.std_mean(x)",
    "truth": "return (x > 1).any(), (x > 1).all(1), (x > 0).any(0, True), (x < 9).all()",
    "norms": "return x.norm(dim=1), x.norm(p=1), x.norm(p=3, dim=0), F.normalize(x)",
    "softmax": "return x.t().softmax(0), x.log_softmax(1), x.logsumexp(1), x.logaddexp(y)",
    "layers": "return F.layer_norm(x, (6,), y[0], y[1]), F.rms_norm(x, (6,)), F.group_norm(x, 2)",
    "batches": "return F.batch_norm(x, y[0], y[1].abs(), y[2], y[3]), F.instance_norm(x[None])",
    "shifts": "return x.view(torch.int32) >> 23, x.view(torch.int32) << ids[0]",
    "hyperbolic": "return x.sinh(), x.cosh(), x.erfc(), x.logcumsumexp(1)",
    "ignoring NaN": "return x.log().fmax(y), y.fmin(x.log())",
    "numbers": "x[0].copy_(3); return torch.softmax(y, 0, out=x[:].clone())",
    "channels last": """
        z = x.view(1, 2, 4, 3).permute(0, 3, 1, 2)
        return F.conv2d(z, y.view(2, 3, 2, 2)), F.group_norm(z, 1)""",
    "heads inside": """
        q = x.view(1, 3, 2, 4).transpose(1, 2)
        return F.scaled_dot_product_attention(q, q, q)""",
    "clamps": "return x.clamp(-1, 0.5), x.clamp_min(y), x.clamp_max(0), F.relu6(x), x.relu()",
    "gelu": "return F.gelu(x), F.gelu(x, approximate='tanh'), F.silu(x), F.softplus(x, 2, 1)",
    "long tail": "return F.elu(x), F.mish(x), F.leaky_relu(x), F.logsigmoid(x), F.glu(x)",
    "arithmetic": "return 1 - x, x // 0.3, x.lerp(y, 0.3), x.addcmul(y, y), 2**x, ids // 2",
    "products": "return x[0] @ y[0], x @ y[0], F.linear(x, y, y[0, :4]), x[0].outer(y[0])",
    "einsum": "return torch.einsum('ab,cb->ca', x, y)",
    "batched": "return x[None].baddbmm(y[None, :, :4], x[None], beta=2), torch.stack([x, y], 1)",
    "attention": """
        q, k = x.view(1, 4, 3, 2), y.view(1, 2, 6, 2)
        attend = F.scaled_dot_product_attention
        mask = torch.arange(6) < ids[:, None]
        return (
            attend(q, k, k, is_causal=True, enable_gqa=True).flatten(),
            attend(q[:, :2], k, k, mask, scale=0.3).flatten(),
            attend(q[:, :2], k, k, y[:3]).flatten(),
        )""",
    "moves": "return x.repeat(2, 1, 2), x.flip(0, 1), x.roll(1, 1), x.tril(1), x.triu()",
    "padding": "return F.pad(x, (1, 2), value=3.0), torch.cat([x, torch.empty(0)])",
    "diagonals": "return x.diag(), torch.eye(3)",
    "indexing": "return x[ids], x[:, [1, -1]], F.embedding(ids, x)",
    "selecting": "return x.index_select(1, ids), F.one_hot(ids), x.masked_fill(y > 0, -math.inf)",
    "masks": "return x[:3][ids > 0], x[:3, 0].masked_select(ids > 0)",
    "repeats": "return x.repeat_interleave(2, 0), x[:3].repeat_interleave(ids, 0), ids.unique()",
    "orders": "return *x.sort(descending=True), *x.topk(2), x.argsort(0), ids.argsort(stable=True)",
    "ranges": "return torch.arange(1, 2, 0.25), torch.arange(3.0), torch.linspace(0, 1, 5)",
    "casts": "return x.to(torch.int32), x.half().float(), x.t().contiguous(), x.view(torch.int32)",
    "losses": "return F.cross_entropy(x[:3], ids), F.mse_loss(x, y), F.smooth_l1_loss(x, y)",
    "in place": "x.mul_(2).add_(y, alpha=3).clamp_(0); y[1].zero_(); y[:, 2].fill_(ids[0])",
    "assignment": "x[1:, ::2] = y[0, :3]; y[y > 0] = 5; x[:3][ids > 0] = y[:2]; x[0, 0] = 1",
    "scatters": "x.index_add_(0, ids, y[:3]); y.index_put_((ids,), x[:3], accumulate=True)",
    "more in place": "x.tril_(); ids <<= 1",
    "halves": "x[:, :3] += x[:, 3:]; y[::2].copy_(y[1::2]); h = x.half(); h += y; return h",
    "out": """
        out = torch.empty(0)
        torch.add(x, y, out=out)
        torch.sum(y, 0, out=x[0])
        torch.cumsum(ids > 0, 0, out=ids)
        torch.mean(x, 1, out=y[:, 0])
        return out, *torch.max(x, 0, out=(torch.empty(6), torch.empty(6, dtype=torch.int64)))""",
    "reshaped": "z = x + y; z.t_().unsqueeze_(0); return z, x.as_strided((2, 2), (1, 5), 3)",
    "gradients": """
        x = x.clone().requires_grad_()
        return torch.autograd.grad(F.silu(x).softmax(1) @ y.t(), x, y[:, :4])""",
}


@pytest.mark.parametrize("case", CASES)
def test_steps_agree_with_pytorch(tmp_path, case):
    source = f"{SCOPE}def kernel(x, y, ids):\n        {CASES[case].strip()}\n"
    source += (
        f"def inputs():\n    return torch.randn(4, 6), torch.randn(4, 6), torch.tensor({IDS})\n"
    )
    captured = capture_source(tmp_path, source, prelude="")
    assert {step["op"] for step in captured.steps()} <= CORE

    x, y = torch.randn(2, 4, 6, generator=torch.Generator().manual_seed(1))
    arguments = [x.clone(), y.clone(), torch.tensor(IDS)]
    scope = {}
    exec(source, scope)
    expected = scope["kernel"](*arguments)
    expected = [expected] if isinstance(expected, torch.Tensor) else list(expected or ())
    replay = Replay(captured.variant, "program", {"x": x, "y": y})
    torch.testing.assert_close(replay.outputs, expected, check_stride=True)
    torch.testing.assert_close(replay.memory[:3], [argument.flatten() for argument in arguments])


@pytest.mark.parametrize(
    ("expression", "constants"),
    [
        ("x.mean(1), x.var(1), x.softmax(1), x.log_softmax(1), x.logsumexp(1)", set()),
        ("F.layer_norm(x, (6,), eps=1e-5)", {1e-5}),
        ("F.scaled_dot_product_attention(x[None], x[None], x[None], scale=0.3)", {0.3}),
    ],
)
def test_decompositions_bring_no_rounded_constants(tmp_path, expression, constants):
    source = f"{SCOPE}def kernel(x): return {expression}\ndef inputs(): return torch.randn(4, 6)\n"
    steps = capture_source(tmp_path, source, prelude="").steps()
    arguments = [value or {} for step in steps for value in step["args"].values()]
    assert {argument["float"] for argument in arguments if "float" in argument} == constants


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x + torch.ones(5)", "broadcast"),
        ("x.add_(torch.ones(2, 12))", "cannot write a result of shape [2, 12]"),
        ("torch.arange(12).add_(x)", "can't be cast"),
        ("x[:1].expand(3).add_(1)", "one memory location"),
        ("x.as_strided((13,), (1,))", "storage"),
        ("torch.arange(3)[torch.tensor([5])]", "out of bounds"),
    ],
)
def test_an_op_that_pytorch_refuses_is_an_error(tmp_path, line, message):
    capture_source(tmp_path, f"def kernel(x):\n    {line}  # here\n").fails("error", message)
