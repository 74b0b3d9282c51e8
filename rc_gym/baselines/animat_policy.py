"""SB3's `MlpPolicy` for the animat's seat, with the 67 parts of an action handled at once."""

from typing import Any, Self

import torch
from stable_baselines3.common.distributions import MultiCategoricalDistribution
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor


class _EqualParts(MultiCategoricalDistribution):
    """The same distribution as its parent's, which loops over the parts in Python."""

    def proba_distribution(self, action_logits: Tensor) -> Self:
        by_part = action_logits.view(len(action_logits), len(self.action_dims), -1)
        # Torch is slow to reduce over a short last axis, so this is [batch, choice, part].
        self._log_chances = by_part.transpose(1, 2).contiguous().log_softmax(1)
        return self

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._log_chances.gather(1, actions.long().unsqueeze(1)).sum((1, 2))

    def entropy(self) -> Tensor:
        return -(self._log_chances.exp() * self._log_chances).sum((1, 2))

    def sample(self) -> Tensor:
        bounds = self._log_chances[:, :-1].exp().cumsum(1)
        return (bounds < torch.rand_like(bounds[:, :1])).sum(1)

    def mode(self) -> Tensor:
        return self._log_chances.argmax(1)


class AnimatSeatPolicy(ActorCriticPolicy):
    """Takes the place of `"MlpPolicy"` in `RCPlus-Animat-v0`, and has the same weights.

    Args:
        *args: Those of SB3's `ActorCriticPolicy`, which the learner passes.
        **kwargs: Likewise, with the learner's `policy_kwargs` among them.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        assert isinstance(self.action_dist, MultiCategoricalDistribution)
        self.action_dist = _EqualParts(self.action_dist.action_dims)
