"""An animat in which a behaviour arose, and which stage of its birth made it."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from evolution.behaviour import coding_weights
from evolution.kernels.state import NOBODY, STAGES
from evolution.tracing.judging import HAS, HAS_PART, Judge, Weights
from evolution.tracing.spells import Spell

PARENTS = ("winner", "mate")
_GENES = tuple(f"{parent}'s genes" for parent in PARENTS)
_STAGES_IN_WORDS = {
    "crossover": "crossover",
    "mutation": "a mutation",
    "transcription": "a transcription error",
    "lesson": "a lesson",
}


@dataclass(frozen=True, eq=False)
class Case:
    """The weights of all that went into an animat, kept in case it turns out to matter."""

    id: int
    kin: dict[str, int]
    weights: dict[str, Weights]

    @classmethod
    def of(cls, animat: int, spell: Spell) -> Self:
        kin = {}
        if animat in spell.children:
            kin = dict(zip((*PARENTS, "teacher"), spell.kin(animat), strict=True))
            kin = {role: other for role, other in kin.items() if other != NOBODY}
            weights = {}
            for role, other in kin.items():
                weights[role] = spell.phenotype(other)
                if role in PARENTS:
                    weights[f"{role}'s genes"] = spell.genotype(other)
            weights.update(zip(STAGES, spell.stages(animat), strict=True))
        else:
            weights = {"genes": spell.genotype(animat), "phenotype": spell.phenotype(animat)}
        return cls(animat, kin, {name: row.copy() for name, row in weights.items()})


class Change(NamedTuple):
    """A weight before and after the stage that made the behaviour."""

    weight: int
    name: str
    before: float
    after: float


@dataclass(frozen=True)
class Origin:
    """An animat that has the behaviour, and got it from no one who had it."""

    id: int
    tournament: int
    """The one that made it, or 0 for a founder."""
    kin: dict[str, int]
    """The ids of its `winner`, `mate` and `teacher`, as far as it had them."""
    success: dict[str, float]
    """That of its parents, of their bare genes and of its teacher, then its own at each stage."""
    made_by: str
    """A stage, or `steps`, `inheritance` or `founder`."""
    cause: str
    """The same in a sentence."""
    changed: int
    """How many weights the deciding stage changed."""
    changes: list[Change]
    """Some of those changes that are enough for the behaviour, the largest first."""
    weights: dict[str, Weights] = field(repr=False, compare=False)
    """The weights behind each entry of `success`."""

    @classmethod
    def of(cls, case: Case, judge: Judge) -> Self:
        success = {name: judge.success(row) for name, row in case.weights.items()}
        made_by, cause, before, after = _verdict(success, judge.config.strategy == "sham")
        old, new = case.weights[before], case.weights[after]
        born = max(case.id - judge.config.population_size + 1, 0)
        changed, changes = int(np.sum(old != new)), _enough(old, new, judge)
        return cls(case.id, born, case.kin, success, made_by, cause, changed, changes, case.weights)

    def stages(self) -> dict[str, float]:
        """`success`, without the lesson if there was none."""
        untaught = self.kin and np.array_equal(
            self.weights["lesson"], self.weights["transcription"]
        )
        return {
            name: it for name, it in self.success.items() if not (untaught and name == "lesson")
        }


def _verdict(success: dict[str, float], sham: bool) -> tuple[str, str, str, str]:
    """What made it, as a word and a sentence, and the entries before and after that."""
    if "phenotype" in success:
        where = "in" if success["genes"] >= HAS else "but not in"
        cause = f"It was there from the start, {where} this founder's genes."
        return "founder", cause, "phenotype", "phenotype"
    stage = next(stage for stage in STAGES if success[stage] >= HAS)
    if stage == STAGES[0]:
        before = max(_GENES, key=success.__getitem__)
        if success[before] >= HAS:
            cause = (
                f"It was inherited: the {before} win {success[before]:.1%}, "
                f"though the parent itself wins {success[PARENTS[_GENES.index(before)]]:.1%}."
            )
            return "inheritance", cause, stage, stage
    else:
        before = STAGES[STAGES.index(stage) - 1]
    what, had = _STAGES_IN_WORDS[stage], success[before]
    if stage == "lesson" and sham:
        what += " from a random network"
    elif stage == "lesson":
        had = max(had, success["teacher"])
        what += f" from a teacher that wins {success['teacher']:.1%}"
    start = "for the better parent's genes" if before in _GENES else "before it"
    figures = f"{success[before]:.1%} {start}, {success[stage]:.1%} after"
    if had >= HAS_PART:
        return "steps", f"It was built up in steps. The last was {what}: {figures}.", before, stage
    return stage, f"It was made by {what}: {figures}.", before, stage


def _enough(old: Weights, new: Weights, judge: Judge) -> list[Change]:
    """Take back each change that the behaviour can do without, the smallest first."""
    coding = coding_weights(judge.config)
    changed = coding[old[coding] != new[coding]]
    trial, needed = new.copy(), []
    for index in changed[np.argsort(np.abs(new - old)[changed], kind="stable")].tolist():
        trial[index] = old[index]
        if judge.success(trial) < HAS:
            trial[index] = new[index]
            name = judge.config.weight_name(index)
            needed.append(Change(index, name, float(old[index]), float(new[index])))
    return needed[::-1]
