"""Two experiments on a population that achieved map 5, as plan.md describes them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from evolution import Animat, Config, Population
from evolution.behaviour import coding_weights
from evolution.champion import choose_champion
from evolution.milestones import RECORDS_TO_ACHIEVE
from evolution.study import load_population
from rc_gym.evaluation import evaluate
from rc_gym.kernels.world.rules import WON_RAFT

RAFT_FILE = "achieved-map-5.npz"
RESTARTS = {
    "unchanged": {},
    "no_imitation": {"imitation_probability": 0},
    "no_errors": {"transcription_errors": 0},
    "neither": {"imitation_probability": 0, "transcription_errors": 0},
}
RESTART_TOURNAMENTS = 20_000
EARLY_TOURNAMENTS = 500
"""By now nearly all founders are gone, and selection has had little time to find the raft anew."""
LAGS = (100_000, 10_000)
ORDERS = 20
CODING = coding_weights(Config())
LAYOUTS = np.arange(100, dtype=np.uint64)


def raft_rate(rows: np.ndarray, config: Config) -> float:
    """The share of plays of map 5 that some rows of weights win."""
    plays = [Animat(row, config.iota).play_map(config, 5, LAYOUTS) for row in np.atleast_2d(rows)]
    return float(np.mean([play.outcomes == WON_RAFT for play in plays]))


def restarts(run: Path) -> Iterator[dict[str, float]]:
    """How the raft fares when imitation or transcription errors stop at its achievement."""
    saved = load_population(run / RAFT_FILE)
    config = saved.config.replace(variety=False)
    row = {
        "phenotypes": raft_rate(saved.phenotypes, config),
        "genotypes": raft_rate(saved.genotypes, config),
    }
    for name, changes in RESTARTS.items():
        population = Population(config.replace(**changes), saved.genotypes, saved.phenotypes)
        population.run(EARLY_TOURNAMENTS)
        row[f"{name}_early"] = raft_rate(population.phenotypes, config)
        best = population.run(RESTART_TOURNAMENTS - EARLY_TOURNAMENTS)["best_fitness"]
        row[f"{name}_kept"] = int((best[-RECORDS_TO_ACHIEVE:] == 5).all())
        row[f"{name}_success"] = raft_rate(population.phenotypes, config)
    yield row


def distances(run: Path) -> Iterator[dict[str, float]]:
    """How many genes lie between the first raft builder and the champions before it."""
    saved = load_population(run / RAFT_FILE)
    config, builder = saved.config, choose_champion(saved).weights
    earlier = [Population(config), *map(load_population, run.glob("achieved-map-*.npz"))]
    for lag in LAGS:
        if (moment := saved.achieved[5] - lag) < 0:
            continue
        before = [each for each in earlier if each.tournaments <= moment]
        population = max(before, key=lambda each: each.tournaments)
        population.run(moment - population.tournaments)
        ancestor = choose_champion(population)
        yield {
            "lag": lag,
            "maps_completed": evaluate(ancestor, 1000).maps_completed.mean(),
            "ancestor_raft": raft_rate(ancestor.weights, config),
            "builder_raft": raft_rate(builder, config),
            "different_genes": np.count_nonzero((ancestor.weights != builder)[CODING]),
            "needed_genes": fewest_changes(ancestor.weights, builder, config),
        }


def fewest_changes(ancestor: np.ndarray, builder: np.ndarray, config: Config) -> int:
    """An upper bound on the genes that the ancestor needs of the builder to raft half as well."""
    enough, random = raft_rate(builder, config) / 2, np.random.default_rng(0)
    if raft_rate(ancestor, config) >= enough:
        return 0
    counts = []
    for _ in range(ORDERS):
        hybrid, needed = builder, CODING[(ancestor != builder)[CODING]]
        while True:
            for gene in random.permutation(needed):
                trial = hybrid.copy()
                trial[gene] = ancestor[gene]
                if raft_rate(trial, config) >= enough:
                    hybrid = trial
            left = needed[(ancestor != hybrid)[needed]]
            if len(left) == len(needed):
                break
            needed = left
        counts.append(len(needed))
    return min(counts)
