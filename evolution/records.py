"""What is written down about a population at each record."""

import math

import numpy as np

from evolution.behaviour import BehaviourReader, coding_weights
from evolution.config import Config
from evolution.kernels.state import COPIED, CROSSED, NO_FITNESS, SINCE_RECORD, Animats
from evolution.variety import entropy, mean_squared_distance, mismatch_distance, originals, variety

_FITNESS = {"tournament": int, "best_fitness": int, "mean_fitness": float, "steps": int}
_VARIETY = {
    "genotype_variety": int,
    "phenotype_variety": int,
    "behaviour_variety": int,
    "fitness_variety": int,
    "coding_genotype_variety": int,
    "coding_phenotype_variety": int,
    "behaviour_distance": float,
    "effective_teachers": float,
    "fitness_entropy": float,
    "genotype_distance": float,
    "phenotype_distance": float,
    "copy_clones": int,
    "crossover_clones": int,
    "copy_duplicates": int,
    "crossover_duplicates": int,
}


def record_dtype(config: Config) -> np.dtype[np.void]:
    """The fields of a record, which are the columns of `history.csv`."""
    seasons = {"season": int} if config.seasons else {}
    return np.dtype(list((_FITNESS | seasons | (_VARIETY if config.variety else {})).items()))


class Recorder:
    """Takes the records of one population. It draws no random number."""

    def __init__(self, config: Config) -> None:
        self.dtype = record_dtype(config)
        self._config, self._coding = config, coding_weights(config)
        self._read_behaviour = BehaviourReader(config) if config.variety else None

    def take(self, animats: Animats) -> np.void:
        """A record, after which the counts kept between records start again."""
        tally = animats.tally
        scores = animats.fitness[animats.fitness != NO_FITNESS]
        values: dict[str, float] = {
            "tournament": tally["tournaments"],
            "best_fitness": scores.max(),
            "mean_fitness": scores.sum() / len(scores),
            "steps": tally["steps"],
            "season": 1 + self._config.season_at(int(tally["tournaments"]) - 1),
        }
        if self._read_behaviour:
            behaviours = self._read_behaviour(animats.phenotypes)
            pupils, squares = int(tally["pupils"]), int(tally["squared_pupils"])
            values |= _duplicates(animats) | {
                "phenotype_variety": variety(animats.phenotypes),
                "behaviour_variety": variety(behaviours),
                "fitness_variety": variety(scores.astype(np.int8)),
                "coding_genotype_variety": variety(animats.genotypes.take(self._coding, axis=1)),
                "coding_phenotype_variety": variety(animats.phenotypes.take(self._coding, axis=1)),
                "behaviour_distance": mismatch_distance(behaviours),
                "effective_teachers": pupils**2 / squares if pupils else math.nan,
                "fitness_entropy": entropy(scores.astype(np.int8)),
                "genotype_distance": mean_squared_distance(animats.genotypes),
                "phenotype_distance": mean_squared_distance(animats.phenotypes),
                "copy_clones": tally["copy_clones"],
                "crossover_clones": tally["crossover_clones"],
            }
        for name in SINCE_RECORD:
            tally[name] = 0
        animats.pupils.fill(0)
        record: np.void = np.array([tuple(map(values.get, self.dtype.names or ()))], self.dtype)[0]
        return record


def _duplicates(animats: Animats) -> dict[str, float]:
    """Of equal genotypes the oldest is the original, and each other counts by how it was made."""
    by_age = np.argsort(animats.born, kind="stable")
    groups = originals(animats.genotypes)[by_age]
    is_duplicate = np.ones(len(groups), np.bool_)
    is_duplicate[np.unique(groups, return_index=True)[1]] = False
    causes = np.bincount(animats.origin[by_age[is_duplicate]], minlength=COPIED + 1)
    return {
        "genotype_variety": len(groups) - causes.sum(),
        "copy_duplicates": causes[COPIED],
        "crossover_duplicates": causes[CROSSED],
    }
