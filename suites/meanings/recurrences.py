"""State-space models and linear attention, one token at a time. Tokens are the first dimension."""

import torch


def causal_conv(x, history, weight, bias):
    """A depthwise convolution of x [tokens, channels], which follows width - 1 rows of history."""
    padded = torch.cat([history, x])
    return sum(padded[i : i + len(x)] * tap for i, tap in enumerate(weight.T)) + bias


def selective_scan(state, x, dt, A, B, C):
    """Mamba's outputs, and its state [heads, features, N] after each token.

    x and dt are [tokens, heads, features], A is like the state, and B and C [tokens, groups, N].
    """
    B, C = (m.repeat_interleave(x.shape[1] // m.shape[1], 1)[:, :, None] for m in (B, C))
    states = []
    for t in range(len(x)):
        step = dt[t, ..., None]
        state = (step * A).exp() * state + step * B[t] * x[t, ..., None]
        states.append(state)
    states = torch.stack(states)
    return (states * C).sum(-1), states


def gated_delta_rule(state, q, k, v, log_decay, beta):
    """The outputs, and the state [heads, V, K] after each token.

    The state decays, and then what it recalls for k moves towards v by the share beta.
    log_decay is [tokens, heads, 1 or K], and neighbouring value heads share q and k.
    """
    q, k = (m.repeat_interleave(v.shape[1] // m.shape[1], 1)[:, :, None] for m in (q, k))
    states = []
    for t in range(len(v)):
        state = state * log_decay[t, :, None].exp()
        correction = beta[t, :, None] * (v[t] - (state * k[t]).sum(-1))
        state = state + correction[..., None] * k[t]
        states.append(state)
    states = torch.stack(states)
    return (states * q).sum(-1), states


def l2_norm(x, eps=1e-6):
    return x * torch.rsqrt(x.square().sum(-1, keepdim=True) + eps)
