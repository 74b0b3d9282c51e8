"""A population of animats, which can be advanced, inspected and advanced again."""

import operator
from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evolution.animat import Animat
from evolution.config import Config
from evolution.kernels.genetics import found, transcribe
from evolution.kernels.network import WEIGHTS
from evolution.kernels.playing import new_arena
from evolution.kernels.settings import settings_record
from evolution.kernels.state import COPIED, NO_FITNESS, TALLY, Animats
from evolution.kernels.tournament import hold_tournaments, new_child
from evolution.milestones import Milestones
from evolution.records import Recorder
from evolution.teacher_rules import TeacherRule
from evolution.weights import checked_weights
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import as_array, new_record
from rc_gym.kernels.jit.streams import new_stream
from rc_gym.kernels.world.placing import MAPS

# A kernel cannot be interrupted, so one call takes at most this many steps of play and lessons.
_STEPS_PER_CALL = 1_000_000


class Population:
    """Animats under the steady-state tournament.

    Without `genotypes`, founders are random. Without `phenotypes`, they are transcribed.
    `teacher_rule` serves where the strategy names `custom`.
    """

    def __init__(
        self,
        config: Config | None = None,
        genotypes: ArrayLike | None = None,
        phenotypes: ArrayLike | None = None,
        teacher_rule: TeacherRule | None = None,
    ) -> None:
        self._config = config = config or Config()
        if "custom" in config.teacher_shares and teacher_rule is None:
            raise InputError("the strategy names custom, but no teacher rule is given")
        if "custom" not in config.teacher_shares and teacher_rule is not None:
            raise InputError("a teacher rule is given, but the strategy does not name custom")
        if genotypes is None and phenotypes is not None:
            raise InputError("phenotypes are given without their genotypes")
        self.teacher_rule = teacher_rule
        self._settings = settings_record(config, teacher_rule.address() if teacher_rule else 0)
        self._arena = new_arena(config, config.iota)
        self._child = new_child()
        self._recorder = Recorder(config)
        self._milestones = Milestones()
        self._animats = self._found(genotypes, phenotypes)

    def _found(self, genotypes: ArrayLike | None, phenotypes: ArrayLike | None) -> Animats:
        size, stream = self.config.population_size, new_stream(self.config.seed)
        genes, weights = np.empty((2, size, WEIGHTS), np.float32)
        if genotypes is None:
            found(genes, stream)
        else:
            genes[:] = checked_weights(genotypes, "genotypes", size, limit=1)
        if phenotypes is None:
            for genotype, phenotype in zip(genes, weights, strict=True):
                transcribe(genotype, phenotype, self._settings, stream)
        else:
            weights[:] = checked_weights(phenotypes, "phenotypes", size)
        fitness, wins, born, origin, pupils, ages = np.zeros((6, size), np.int64)
        fitness[:] = NO_FITNESS
        tally = new_record(TALLY, youngest=int(stream[0]) % size)
        return Animats(genes, weights, fitness, wins, born, origin, pupils, ages, stream, tally)

    def run(self, tournaments: int) -> NDArray[np.void]:
        """Hold more tournaments. Returns the records taken meanwhile, as a structured array."""
        return np.fromiter(self.records(tournaments), self._recorder.dtype)

    def records(self, tournaments: int) -> Iterator[np.void]:
        """Like `run`, but yields each record as it is taken."""
        if (tournaments := operator.index(tournaments)) < 0:
            raise InputError(f"tournaments cannot be {tournaments}: it must not be negative")
        config, end = self.config, self.tournaments + tournaments
        per_call = max(1, _STEPS_PER_CALL // (MAPS * config.steps * (3 + config.passes)))
        while (now := self.tournaments) < end:
            to_record = config.record_interval - now % config.record_interval
            count = min(end - now, to_record, per_call)
            try:
                held, teacher = hold_tournaments(
                    self._animats, self._settings, self._arena, self._child, count
                )
            finally:
                # Ctrl-C arrives as the kernel returns, and later records depend on this one.
                record = self._take_record() if self.tournaments == now + to_record else None
            if not held:
                raise TeacherRule.fault(teacher, config.population_size)
            if record is not None:
                yield record

    def _take_record(self) -> np.void:
        record = self._recorder.take(self._animats)
        self._milestones.note(self.tournaments, record["best_fitness"], self.config.record_interval)
        return record

    def observe_lesson(self) -> NDArray[np.float32]:
        """Hold tournaments up to the next child that is taught.

        Returns three rows of weights: its teacher's, then its own before and after the lessons.
        """
        if not self._settings["imitation_probability"]:
            raise InputError("no child is taught under these settings")
        self._child.lesson.fill(np.nan)
        while np.isnan(self._child.lesson[0, 0]):
            self.run(1)
        return np.vstack([self._child.lesson, self._child.phenotype])

    def animat(self, index: int) -> Animat:
        """One animat, as its phenotype is now."""
        return Animat(self._animats.phenotypes[index], self.config.iota, self.config)

    @property
    def config(self) -> Config:
        return self._config

    @property
    def tournaments(self) -> int:
        return int(self._animats.tally["tournaments"])

    @property
    def steps(self) -> int:
        """Steps of the task taken so far, the teachers' included."""
        return int(self._animats.tally["steps"])

    @property
    def genotypes(self) -> NDArray[np.float32]:
        """A copy of the genes, `[animat, 308]`."""
        return self._animats.genotypes.copy()

    @property
    def phenotypes(self) -> NDArray[np.float32]:
        """A copy of the weights that play, `[animat, 308]`."""
        return self._animats.phenotypes.copy()

    @property
    def fitness(self) -> NDArray[np.int64]:
        """Each animat's latest score, or -1 before its first tournament."""
        return self._animats.fitness.copy()

    @property
    def wins(self) -> NDArray[np.int64]:
        return self._animats.wins.copy()

    @property
    def ages(self) -> NDArray[np.int64]:
        """For each animat, the tournaments held since its birth."""
        return self.tournaments - self._animats.born

    @property
    def reached(self) -> dict[int, int]:
        """For each map reached, the first record at which the best fitness was that high."""
        return self._milestones.reached

    @property
    def achieved(self) -> dict[int, int]:
        """For each map achieved, the first of 11 records in a row that reached it."""
        return self._milestones.achieved

    @property
    def highest_map(self) -> int:
        """The highest map achieved, or 0."""
        return max(self.achieved, default=0)

    def state(self) -> dict[str, NDArray[Any]]:
        """All that changes, as plain arrays. With the config, it continues the same history."""
        return {name: array.copy() for name, array in self._live_state().items()}

    @classmethod
    def from_state(
        cls,
        config: Config,
        state: Mapping[str, NDArray[Any]],
        teacher_rule: TeacherRule | None = None,
    ) -> Self:
        population = cls(config, state.get("genotypes"), state.get("phenotypes"), teacher_rule)
        for name, array in population._live_state().items():
            if name not in state or (state[name].shape, state[name].dtype) != (
                array.shape,
                array.dtype,
            ):
                raise InputError(f"the saved population's {name} is missing or of another shape")
            array[:] = state[name]
        animats = population._animats
        if not (
            0 <= animats.tally["youngest"] < config.population_size
            and state["tally"].min() >= 0
            and NO_FITNESS <= animats.fitness.min() <= animats.fitness.max() <= MAPS
            and 0 <= animats.origin.min() <= animats.origin.max() <= COPIED
        ):
            raise InputError("the saved population holds impossible values")
        return population

    def _live_state(self) -> dict[str, NDArray[Any]]:
        arrays = self._animats._asdict()
        del arrays["ages"]
        tally = as_array(self._animats.tally).view(np.int64)
        return arrays | {"tally": tally, "milestones": self._milestones.table}

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.config, self.state(), self.teacher_rule)
