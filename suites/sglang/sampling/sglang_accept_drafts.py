"""How many of a chain's drafts agree with the target model, and the target's token after them."""

import torch
from sglang.kernels.ops.speculative.dflash import compute_dflash_correct_drafts_and_bonus


def kernel(chain, targets):
    return compute_dflash_correct_drafts_and_bonus(candidates=chain, target_predict=targets)


def reference(chain, targets):
    agreed = (chain[:, 1:] == targets[:, :-1]).cumprod(1).sum(1)
    return agreed.int(), targets.gather(1, agreed[:, None])[:, 0]


def inputs(DRAFTS=4):
    # Request i disagrees at draft i alone, and the last request at none.
    targets = torch.randint(100, (DRAFTS + 1, DRAFTS + 1))
    return (targets + torch.eye(DRAFTS + 1, dtype=torch.int64)).roll(1, 1), targets
