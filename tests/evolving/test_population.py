import copy
import hashlib
import os
import subprocess
import sys

import numpy as np
import pytest
from animats import BRIDGE_BUILDER, FORAGER, RAFT_BUILDER
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution import Config, Population
from evolution.champion import choose_champion, count_outcomes
from evolution.config import CONTROLS, ENGINE_VERSION, PUBLISHED_STRATEGIES
from evolution.kernels.tournament import hold_tournaments
from evolution.milestones import Milestones
from rc_gym.errors import InputError

# Every open reading is named, so that a new default is not taken for a new engine.
FINGERPRINT = """
import hashlib
from evolution import Config, Population
digest = hashlib.sha256()
first = dict(loss="mean", target="raw", clip_learned=False, transcription="continuous",
             put_down="anywhere", iota=15, strategy="best-parent")
second = dict(loss="sum", target="resolved", clip_learned=True, transcription="discrete",
              put_down="water", iota=1, strategy="fittest:0.5,oldest:0.3,youngest:0.2",
              copy_rate=0.1, replacement="tournament")
for options in (first, second):
    population = Population(Config(seed=2, **options))
    digest.update(population.run(8000).tobytes() + population.phenotypes.tobytes())
print(digest.hexdigest()[:16])
"""
FINGERPRINTS = {1: "35c20f6fba329f49"}


def of_phenotypes(rows, **options):
    config = Config(population_size=len(rows), **options)
    return Population(config, np.zeros((len(rows), 308)), rows)


def digest(population):
    return hashlib.sha256(
        b"".join(array.tobytes() for array in population.state().values())
    ).digest()


@pytest.mark.parametrize("plain_cpu", [False, True])
def test_a_seed_gives_the_history_of_its_engine_version_on_any_cpu(plain_cpu):
    plain = {"NUMBA_CPU_NAME": "generic", "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2"}
    environment = os.environ | (plain if plain_cpu else {})
    printed = subprocess.check_output(
        [sys.executable, "-c", FINGERPRINT], env=environment, text=True
    )
    assert printed.strip() == FINGERPRINTS[ENGINE_VERSION]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    strategy=st.sampled_from(PUBLISHED_STRATEGIES + CONTROLS),
    cuts=st.lists(st.integers(0, 250), min_size=1, max_size=6),
    seed=st.integers(0, 2**63 - 1),
)
def test_cutting_a_run_and_restoring_it_changes_nothing(strategy, cuts, seed):
    config = Config(strategy=strategy, seed=seed, record_interval=20, population_size=20)
    whole, parts, records = Population(config), Population(config), []
    for cut in cuts:
        records.append(parts.run(cut))
        parts = copy.deepcopy(parts)
    assert np.concatenate(records).tobytes() == whole.run(sum(cuts)).tobytes()
    assert digest(parts) == digest(whole)


def test_a_run_goes_on_unchanged_after_ctrl_c(monkeypatch):
    def interrupted(*arguments):
        hold_tournaments(*arguments)
        raise KeyboardInterrupt

    config = Config(record_interval=20)
    whole, stopped = Population(config), Population(config)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("evolution.population.hold_tournaments", interrupted)
        stopped.run(40)
    assert stopped.run(20).tobytes() == whole.run(40)[1:].tobytes()
    assert digest(stopped) == digest(whole)


def test_numpy_integers_count_as_their_values():
    population = Population(Config(seed=np.int64(2**62 + 1)))
    assert population.config.seed == 2**62 + 1
    for _ in range(2):
        population.run(np.uint8(200))
    assert population.tournaments == 400


def test_seeds_differ():
    assert digest(Population(Config(seed=1))) != digest(Population(Config(seed=2)))


def test_the_higher_score_wins_and_the_child_replaces_the_loser():
    for seed in range(10):
        population = of_phenotypes([FORAGER, RAFT_BUILDER], seed=seed, record_interval=1)
        (record,) = population.run(1)
        assert population.fitness.tolist() == [-1, 5]
        assert population.wins.tolist() == [0, 1]
        assert population.ages.tolist() == [0, 1]
        assert np.array_equal(population.phenotypes[1], RAFT_BUILDER)
        assert (record["tournament"], record["best_fitness"], record["mean_fitness"]) == (1, 5, 5)


@pytest.mark.parametrize(
    ("rows", "options"), [([FORAGER, FORAGER], {}), ([FORAGER, RAFT_BUILDER], {"selection": False})]
)
def test_a_coin_decides_a_tie_or_a_tournament_without_selection(rows, options):
    firsts = 0
    for seed in range(200):
        population = of_phenotypes(rows, seed=seed, variety=False, **options)
        population.run(1)
        firsts += population.wins[0]
    assert 70 < firsts < 130


def test_a_separate_tournament_picks_who_leaves():
    scored = set()
    for seed in range(20):
        population = of_phenotypes(
            [FORAGER, BRIDGE_BUILDER, RAFT_BUILDER], seed=seed, replacement="tournament"
        )
        population.run(1)
        assert population.ages[2] == 1
        scored.add((population.fitness != -1).sum())
    # One contest leaves only its winner with a score. A second may be between another pair.
    assert scored == {1, 2}


def test_steps_count_both_players_and_the_teacher():
    for strategy, plays in (("none", 2), ("random", 3)):
        population = of_phenotypes(np.zeros((2, 308)), strategy=strategy, steps=37)
        population.run(1)
        assert population.steps == plays * 37


def test_a_map_is_achieved_from_the_first_of_eleven_records_in_a_row():
    milestones = Milestones()
    for index, best in enumerate([0, 1, *[3] * 10, 1, *[2] * 11], 1):
        milestones.note(index * 500, best, 500)
    assert milestones.reached == {1: 1000, 2: 1500, 3: 1500}
    assert milestones.achieved == {1: 1000, 2: 7000}


def test_the_champion_is_the_best_on_many_courses():
    population = of_phenotypes([FORAGER] * 20 + [BRIDGE_BUILDER] * 20 + [RAFT_BUILDER, FORAGER])
    assert np.array_equal(choose_champion(population).weights, RAFT_BUILDER)


def test_outcomes_are_counted_for_each_map_on_its_own():
    counts = count_outcomes(np.array([FORAGER, RAFT_BUILDER]), Config(), 20)
    assert counts[0, :, 1].tolist() == [20, 0, 0, 0, 0]
    assert counts[1, 1:, 2].tolist() == [20] * 4


def test_inspecting_gives_read_only_copies():
    population = Population()
    before = digest(population)
    for name in ("genotypes", "phenotypes", "fitness", "wins", "ages"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(population, name)[:] = 1
    seen = population.genotypes
    assert digest(population) == before
    population.run(100)
    assert not np.array_equal(seen, population.genotypes)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Config(strategy="best"), "strategy cannot be 'best': choose from"),
        (lambda: Config(strategy="fittest:0.5,random:0.6"), "add up to 1"),
        (lambda: Config(strategy="random:1,fittest:nan"), "add up to 1"),
        (lambda: Config(strategy="none:0.5,random:0.5"), "cannot be part of a mix"),
        (lambda: Config(population_size=1), "population_size cannot be 1"),
        (lambda: Config(learnin_rate=1), "did you mean 'learning_rate'"),
        (lambda: Population(genotypes=np.zeros((100, 307))), r"shape \(100, 308\)"),
        (lambda: Population(genotypes=np.full((100, 308), 2)), "between -1 and 1"),
        (lambda: Population(phenotypes=np.zeros((100, 308))), "without their genotypes"),
        (lambda: Population().run(-1), "tournaments cannot be -1"),
        (lambda: Population.from_state(Config(), {}), "missing"),
        (
            lambda: Population.from_state(
                Config(), Population().state() | {"origin": np.full(100, 9)}
            ),
            "impossible values",
        ),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
