"""A population of animats, which can be advanced, inspected and advanced again."""

import operator
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evolution.animat import Animat
from evolution.config import Config
from evolution.kernel_settings import settings_record
from evolution.kernels.genetics import found, transcribe
from evolution.kernels.own_lessons import DESK
from evolution.kernels.state import (
    BIRTH,
    COPIED,
    LESSON,
    NO_FITNESS,
    NOBODY,
    STAGES,
    TALLY,
    TRANSCRIPTION,
    Animats,
    BirthLog,
)
from evolution.kernels.tournament import TEACHER_FAULT, Child, hold_tournaments
from evolution.lesson_rules import LessonRule
from evolution.milestones import Milestones
from evolution.records import Recorder
from evolution.teacher_rules import TeacherRule
from evolution.user_rules import UserRule
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import as_array, new_record
from rc_gym.kernels.jit.streams import new_stream
from rc_gym.kernels.world.placing import MAPS

Number = TypeVar("Number", bound=np.generic)
RuleSource = UserRule | Callable[..., Any] | str | Path

# A kernel cannot be interrupted, so one call takes at most this many steps of play and lessons.
_STEPS_PER_CALL = 1_000_000
_BIRTHS_AHEAD = 100
_PATIENCE = 100_000
"""Tournaments in which to wait for a teacher rule to name a teacher."""


class Newborn(NamedTuple):
    """One birth. Animats are named by their ids, as in `Population.ids`."""

    id: int
    winner: int
    mate: int
    """The other parent. For a child made by copying, it is the winner too."""
    teacher: int
    """-1 for a child that was not taught."""
    replaced: int
    row: int
    """The child's place in the population's arrays."""
    weights: NDArray[np.float32]
    """Four rows: the child after crossover, mutation, transcription and the lesson."""


class Population:
    """Animats under the steady-state tournament.

    Args:
        config: The settings.
        genotypes: The founders' genes, `[animat, weight]`. Without them, founders are random.
        phenotypes: The founders' weights. Without them, the genotypes are transcribed.
        teacher_rule: Your function that picks the teacher, where the strategy names `custom`.
        lesson_rule: Your function that gives a lesson, in place of back-propagation.
    """

    def __init__(
        self,
        config: Config | None = None,
        genotypes: ArrayLike | None = None,
        phenotypes: ArrayLike | None = None,
        teacher_rule: RuleSource | None = None,
        lesson_rule: RuleSource | None = None,
    ) -> None:
        self._config = config = config or Config()
        if "custom" in config.teacher_shares and teacher_rule is None:
            raise InputError("the strategy names custom, but no teacher rule is given")
        if "custom" not in config.teacher_shares and teacher_rule is not None:
            raise InputError("a teacher rule is given, but the strategy does not name custom")
        if not config.teacher_shares and lesson_rule is not None:
            raise InputError(f"a lesson rule is given, but {config.strategy} gives no lessons")
        if genotypes is None and phenotypes is not None:
            raise InputError("phenotypes are given without their genotypes")
        self.teacher_rule = None if teacher_rule is None else TeacherRule.of(teacher_rule)
        self.lesson_rule = None if lesson_rule is None else LessonRule.of(lesson_rule)
        self._settings = settings_record(
            config,
            self.teacher_rule.address() if self.teacher_rule else 0,
            self.lesson_rule.address(config) if self.lesson_rule else 0,
        )
        tasks = config.season_tasks
        self._arenas = [config.new_arena(task) for task in tasks]
        steps = MAPS * max(task.steps for task in tasks) * (3 + config.passes)
        self._per_call = max(1, _STEPS_PER_CALL // steps)
        room = np.zeros((3, config.weight_count), np.float32)
        self._child = Child(room[0], room[1], config.new_brain(), room[2:], new_record(DESK))
        self._no_log = self.new_log(0)
        self._lock = threading.Lock()  # two threads in one arena would leave its bounds
        self._recorder = Recorder(config)
        self._milestones = Milestones()
        self._animats = self._found(genotypes, phenotypes)

    def _found(self, genotypes: ArrayLike | None, phenotypes: ArrayLike | None) -> Animats:
        config = self.config
        size, stream = config.population_size, new_stream(config.seed)
        genes, weights = np.empty((2, size, config.weight_count), np.float32)
        if genotypes is None:
            found(genes, stream)
        else:
            genes[:] = config.checked_weights(genotypes, "genotypes", size, limit=1)
        if phenotypes is None:
            for genotype, phenotype in zip(genes, weights, strict=True):
                transcribe(genotype, phenotype, self._settings, stream)
        else:
            weights[:] = config.checked_weights(phenotypes, "phenotypes", size)
        fitness, wins, born, origin, pupils, ages = np.zeros((6, size), np.int64)
        fitness[:] = NO_FITNESS
        tally = new_record(TALLY, youngest=int(stream[0]) % size)
        return Animats(genes, weights, fitness, wins, born, origin, pupils, ages, stream, tally)

    def run(self, tournaments: int) -> NDArray[np.void]:
        """Hold more tournaments. Returns the records taken meanwhile, as a structured array."""
        return np.fromiter(self.records(tournaments), self._recorder.dtype)

    def records(self, tournaments: int) -> Iterator[np.void]:
        """Like `run`, but yields each record as it is taken."""
        for _, record in self.stretches(tournaments, self._no_log):
            if record is not None:
                yield record

    def births(self, tournaments: int) -> Iterator[Newborn]:
        """Like `run`, but yields each birth. The population is up to 100 tournaments ahead."""
        for (births, weights), _ in self.stretches(tournaments, self.new_log(_BIRTHS_AHEAD)):
            kin = (births[name].tolist() for name in Newborn._fields[:-1])
            yield from map(Newborn._make, zip(*kin, weights.copy(), strict=True))

    def new_log(self, births: int) -> BirthLog:
        """Room for so many births, for `stretches`."""
        weights = np.zeros((births, len(STAGES), self.config.weight_count), np.float32)
        return BirthLog(np.zeros(births, BIRTH), weights)

    def stretches(
        self, tournaments: int, log: BirthLog
    ) -> Iterator[tuple[BirthLog, np.void | None]]:
        """Hold tournaments, at most a log's length at a time, unless the log is empty.

        Yields the part of the log that a stretch filled, and the record at its end if one is due.
        """
        if (tournaments := operator.index(tournaments)) < 0:
            raise InputError(f"tournaments cannot be {tournaments}: it must not be negative")
        config, end = self.config, self.tournaments + tournaments
        if log.weights.shape != (len(log.births), len(STAGES), config.weight_count):
            raise InputError("the log must come from new_log() of a population with this network")
        while True:
            with self._lock:
                if (now := self.tournaments) >= end:
                    return
                to_record = config.record_interval - now % config.record_interval
                count = min(end - now, to_record, self._per_call, len(log.births) or to_record)
                if config.seasons:
                    count = min(count, config.season_length - now % config.season_length)
                try:
                    self._hold(count, log)
                finally:
                    # Ctrl-C arrives as the kernel returns, and later records depend on this one.
                    record = self._take_record() if self.tournaments == now + to_record else None
            yield BirthLog(log.births[:count], log.weights[:count]), record

    def _hold(self, count: int, log: BirthLog) -> None:
        first, arena = self.tournaments, self._arenas[self.config.season_at(self.tournaments)]
        before = self.state() if self.teacher_rule or self.lesson_rule else {}
        fault, answer = hold_tournaments(
            self._animats, self._settings, arena, self._child, log, count
        )
        if not fault:
            return
        # Back to just before the tournament that failed, which is half done.
        held = self.tournaments - first
        for name, array in self._live_state().items():
            array[:] = before[name]
        hold_tournaments(self._animats, self._settings, arena, self._child, log, held)
        if fault == TEACHER_FAULT:
            raise TeacherRule.fault(answer, self.config.population_size)
        raise LessonRule.fault(answer)

    def _take_record(self) -> np.void:
        record = self._recorder.take(self._animats)
        self._milestones.note(self.tournaments, record["best_fitness"], self.config.record_interval)
        return record

    def lessons(self, tournaments: int) -> Iterator[NDArray[np.float32]]:
        """Hold tournaments one by one, and yield what `observe_lesson` gives of each pupil."""
        ids, phenotypes = self.ids.copy(), self._animats.phenotypes.copy()
        for ((birth,), (weights,)), _ in self.stretches(tournaments, self.new_log(1)):
            if birth["teacher"] != NOBODY:
                yield np.vstack([phenotypes[ids == birth["teacher"]], weights[TRANSCRIPTION:]])
            ids[birth["row"]], phenotypes[birth["row"]] = birth["id"], weights[LESSON]

    def observe_lesson(self) -> NDArray[np.float32]:
        """Hold tournaments up to the next child that is taught.

        Returns three rows of weights: its teacher's, then its own before and after the lessons.
        """
        if not (chance := self.config.teaching_chance):
            raise InputError("no child is taught under these settings")
        patience = int(_PATIENCE / chance)
        for lesson in self.lessons(patience):
            return lesson
        raise InputError(f"no child was taught in {patience:,} tournaments")

    def animat(self, index: int) -> Animat:
        """One animat, as its phenotype is now."""
        return Animat.under(self.config, self._animats.phenotypes[index])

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
        """The genes, `[animat, weight]`. Like the other arrays, it is a read-only copy."""
        return _read_only(self._animats.genotypes)

    @property
    def phenotypes(self) -> NDArray[np.float32]:
        """The weights that play, `[animat, weight]`."""
        return _read_only(self._animats.phenotypes)

    @property
    def fitness(self) -> NDArray[np.int64]:
        """Each animat's latest score, or -1 before its first tournament."""
        return _read_only(self._animats.fitness)

    @property
    def wins(self) -> NDArray[np.int64]:
        return _read_only(self._animats.wins)

    @property
    def ages(self) -> NDArray[np.int64]:
        """For each animat, the tournaments held since its birth."""
        return _read_only(self.tournaments - self._animats.born)

    @property
    def ids(self) -> NDArray[np.int64]:
        """A founder's id is its row. Children count on from the last founder, in order of birth."""
        born = self._animats.born
        return _read_only(np.where(born, len(born) - 1 + born, np.arange(len(born))))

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
        teacher_rule: RuleSource | None = None,
        lesson_rule: RuleSource | None = None,
    ) -> Self:
        weights = state.get("genotypes"), state.get("phenotypes")
        population = cls(config, *weights, teacher_rule, lesson_rule)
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
        return self.from_state, (self.config, self.state(), self.teacher_rule, self.lesson_rule)

    def __repr__(self) -> str:
        config = self.config
        words = [f"{config.population_size} animats", config.strategy]
        words += [
            f"{name}={value}"
            for name, value in config.unusual().items()
            if name not in ("strategy", "population_size")
        ]
        words.append(f"{self.tournaments:,} tournaments")
        if len(scores := self.fitness[self.fitness != NO_FITNESS]):
            words.append(f"fitness {scores.mean():.2f} (best {scores.max()})")
        words.append(f"achieved map {self.highest_map}" if self.highest_map else "no map achieved")
        return f"<Population of {', '.join(words)}>"


def _read_only(array: NDArray[Number]) -> NDArray[Number]:
    """A copy that refuses assignments, which would otherwise do nothing in silence."""
    copy = array.copy()
    copy.flags.writeable = False
    return copy
