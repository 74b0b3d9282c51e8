"""The methods, each at its defaults, run for as long as a referee lets them."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from evolution.config import Config
from evolution.population import Population
from evolution.scoreboard.referee import Referee, Result
from evolution.searching.searcher import Searcher
from evolution.searching.settings import Search
from rc_gym.baselines.trained import TrainedAgent
from rc_gym.baselines.training_settings import Training
from rc_gym.task import Task

_CELLS_PER_PIECE = 200_000
"""A piece of evolution is 500 tournaments on the published map, and fewer on a larger one."""
_PPO_STEPS_PER_SECOND = 5_000_000 / 60
"""PPO's learning rate falls to 0 over this many steps for each second of the budget."""


def _evolve(task: Task, seed: int, seconds: float, strategy: str) -> Result:
    config = Config(**task.task_settings(), seed=seed, strategy=strategy, variety=False)
    referee, population = Referee(task, seconds), Population(config)
    rows, piece = range(config.population_size), _CELLS_PER_PIECE // task.size**2
    while True:
        population.run(piece)
        if not referee.goes_on(population.steps, lambda: [population.animat(row) for row in rows]):
            return referee.result


def _search(task: Task, seed: int, seconds: float, method: Any) -> Result:
    referee = Referee(task, seconds)
    searcher = Searcher(Search(**task.task_settings(), seed=seed, method=method))
    while True:
        searcher.advance()
        if not referee.goes_on(searcher.steps, lambda: [searcher.champion]):
            return referee.result


def _train(task: Task, seed: int, seconds: float, **aids: Any) -> Result:
    from stable_baselines3.common.callbacks import BaseCallback
    from stable_baselines3.common.logger import Logger

    from rc_gym.baselines.checkpoints import weights_of
    from rc_gym.baselines.learners import lean_torch, make_model, own_randomness

    total = max(1, round(seconds * _PPO_STEPS_PER_SECOND))
    settings = Training(**task.task_settings(), **aids, seed=seed, total_steps=total)

    class Asking(BaseCallback):
        goes_on = True

        def _on_rollout_start(self, is_last: bool = False) -> None:
            if self.goes_on and (steps := model.num_timesteps):
                self.goes_on = referee.goes_on(
                    steps, lambda: [TrainedAgent(settings, weights_of(model))], is_last
                )

        def _on_step(self) -> bool:
            return self.goes_on

        def _on_training_end(self) -> None:
            self._on_rollout_start(is_last=True)

    with lean_torch(), own_randomness():
        referee, model = Referee(task, seconds), make_model(settings)
        model.set_logger(Logger(None, []))
        model.learn(total, Asking())
    return referee.result


class Method(NamedTuple):
    label: str
    run: Callable[[Task, int, float], Result]
    needs: str = ""
    """The extra of rc-gym that it needs."""


METHODS = {
    "none": Method("evolution, none", partial(_evolve, strategy="none")),
    "best-parent": Method("evolution, best-parent", partial(_evolve, strategy="best-parent")),
    "random": Method("random search", partial(_search, method="random")),
    "map-elites": Method("MAP-Elites", partial(_search, method="map-elites"), "search"),
    "ppo": Method("PPO, sparse", _train, "rl"),
    "ppo-novelty": Method(
        "PPO, novelty (aided)", partial(_train, input_novelty=1, position_novelty=0.2), "rl"
    ),
}
_warm: set[str] = set()


def race(method: str, task: Task, seed: int, seconds: float) -> Result:
    """One run. A first piece of work is thrown away, so that no import or compiling is charged."""
    if method not in _warm:
        METHODS[method].run(Task(), seed, 0)
        _warm.add(method)
    return METHODS[method].run(task, seed, seconds)
