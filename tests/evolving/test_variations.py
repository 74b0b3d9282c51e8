"""Inheritance, seasons, the sham teacher, roaming, and the log of births."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
import reference
from animats import BRIDGE_BUILDER, FORAGER, RAFT_BUILDER, evolved, random_rows
from scipy import stats

from evolution import Animat, Config, Population
from evolution.kernels.state import NOBODY
from rc_gym import InputError, Task
from rc_gym.kernels.world.rules import OUTCOMES


def clones(weights, **options):
    """A population in which every animat plays as `weights` do, for ever."""
    config = Config(strategy="none", mutation_rate=0, population_size=4, **options)
    genes = np.tile(np.clip(weights, -1, 1), (4, 1))
    return Population(config, genes)


def test_lamarckian_genes_are_the_phenotype_after_its_lessons():
    population = Population(Config(inheritance="lamarckian", population_size=10))
    founders = population.genotypes
    _, before, after = population.observe_lesson()
    child = population.ages.argmin()
    assert np.array_equal(population.genotypes[child], after.clip(-1, 1))
    assert (after != before).mean() > 0.5
    assert np.array_equal(np.delete(population.genotypes, child, 0), np.delete(founders, child, 0))


def test_seasons_take_turns_wherever_a_run_is_cut():
    won, lost = ["R@R", "RRR", "RRR"], ["T@T", "TTT", "TTT"]
    seasons = [{"layouts": [won] * 2}, {"layouts": [lost]}, "steps=1, traps=0"]
    whole, parts = (
        clones(FORAGER, seasons=seasons, season_length=7, record_interval=1) for _ in "12"
    )
    records = whole.run(50)
    assert records["season"].tolist() == ([1] * 7 + [2] * 7 + [3] * 7) * 2 + [1] * 7 + [2]
    # Each tournament has two plays: of two steps, of a hundred, or of one.
    assert np.array_equal(
        np.diff(records["steps"], prepend=0), np.array([0, 4, 200, 2])[records["season"]]
    )
    parts = Population.from_state(parts.config.replace(record_interval=10), parts.state())
    parts.run(13), parts.run(37)
    assert parts.steps == whole.steps


def test_a_season_has_one_spelling_and_is_checked():
    config = Config(seasons=["", "Raft-Parts = false, size=30"])
    assert config == Config(seasons=[{}, {"raft_parts": False, "size": 30}])
    assert hash(config) == hash(Config(**config.model_dump()))
    assert [(task.size, task.steps) for task in config.season_tasks] == [(20, 100), (30, 150)]
    for seasons, cause in [
        ([{}, {"hidden": 8}], "in season 2, unknown option 'hidden'"),
        (["river_step=9"], "in season 1, with river_step 9"),
        (["dry"], "write a season as"),
        ("traps=1", "must list"),
    ]:
        with pytest.raises(InputError, match=cause):
            Config(seasons=seasons)


def test_sham_lessons_change_a_pupil_but_not_toward_its_teacher():
    def gain(strategy):
        config = Config(strategy=strategy, loss="mean", clip_learned=False)
        lessons = [Population(config.replace(seed=seed)).observe_lesson() for seed in range(40)]
        grass = reference.situation_inputs(0)
        teacher, before, after = np.stack(
            [[reference.forward(row, grass) for row in rows] for rows in lessons], 1
        )
        assert np.abs(after - before).mean() > 0.1
        was, now = (np.corrcoef(teacher.ravel(), own.ravel())[0, 1] for own in (before, after))
        return now - was

    assert gain("sham") < 0 < 0.3 < gain("best-parent")


def test_a_stuck_animat_roams_evenly_over_the_cells_around_it():
    idle, ends = Animat(np.zeros(308), stuck="roam"), {}
    for start, rows in {(1, 1): ["...", ".@.", "..."], (0, 0): ["@..", "...", "..."]}.items():
        # The steps left are part of the draw, so each limit gives another walk.
        plays = [idle.play(rows, steps=steps) for steps in range(1, 400)]
        firsts = [play.path[0] for play in plays if play.path]
        ends[start] = Counter(map(tuple, firsts))
        assert stats.chisquare(list(ends[start].values())).pvalue > 1e-3
    assert [len(counts) for counts in ends.values()] == [8, 3]
    stays = (
        1
        - len(
            idle.play(
                ["." * 99] * 49 + ["." * 49 + "@" + "." * 49] + ["." * 99] * 49, steps=900
            ).path
        )
        / 900
    )
    assert stays == pytest.approx(1 / 9, abs=0.035)


@pytest.mark.parametrize("map_number", [1, 2, 5])
def test_roaming_is_the_same_in_the_kernel_the_env_and_the_reference(map_number):
    idle, task = Animat(np.zeros(308), stuck="roam"), Task(steps=60)

    def draw(cells, x, y, left):
        planes = np.zeros((11, 20, 20), np.uint8)
        planes[:6], planes[6, y, x], planes[10] = cells >> np.arange(6)[:, None, None] & 1, 1, left
        dx, dy = [(0, 0), *((a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b)][
            idle.act(planes)
        ]
        return x + dx, y + dy

    env = gym.make("RCPlus-v0", observation="grid", maps=[map_number], steps=60)
    randoms = np.random.default_rng(0).uniform(-1, 1, (6, 308))
    for course, weights in enumerate(
        [FORAGER, BRIDGE_BUILDER, RAFT_BUILDER, *evolved()[:3], *randoms]
    ):
        animat, rows = Animat(weights, task=task, stuck="roam"), random_rows(course, map_number)
        play, expected = animat.play(rows), reference.play(weights, rows, steps=60, roam=draw)
        assert (play.outcome, play.path) == (expected.outcome, expected.path)
        assert OUTCOMES[animat.play_map(task, map_number, [course]).outcomes[0]] == play.outcome
        (observation, _), over = env.reset(options={"course": course}), False
        while not over:
            observation, _, over, _, _ = env.step(animat.act(observation))
        assert [list(cell) for cell in env.unwrapped.snapshot().trail[1:]] == play.path


def test_the_log_follows_each_birth_and_changes_nothing():
    config = Config(population_size=8, imitation_probability=0.5, mutation_rate=0.05)
    logged, plain = Population(config), Population(config)
    genes = dict(enumerate(logged.genotypes))
    teachers = []
    for log, _ in logged.stretches(100, logged.new_log(16)):
        for birth, (crossed, mutated, transcribed, taught) in zip(*log, strict=True):
            assert birth["id"] == max(genes) + 1
            assert ((crossed == genes[birth["winner"]]) | (crossed == genes[birth["mate"]])).all()
            assert 0 < (mutated != crossed).sum() < 40
            assert (transcribed != mutated).sum() == 2
            assert np.array_equal(taught, transcribed) == (birth["teacher"] == NOBODY)
            teachers.append(birth["teacher"] - birth["winner"] if birth["teacher"] != NOBODY else 1)
            genes[birth["id"]] = mutated.copy()
            del genes[birth["replaced"]]
    assert set(teachers) == {0, 1}
    assert sorted(genes) == sorted(logged.ids)
    plain.run(100)
    assert np.array_equal(plain.phenotypes, logged.phenotypes)


def test_threads_that_share_a_population_take_turns():
    shared, alone = Population(), Population()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(shared.run, [1000] * 4))
    alone.run(shared.tournaments)
    assert np.array_equal(shared.phenotypes, alone.phenotypes)
