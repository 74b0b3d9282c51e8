import math
from collections import Counter

import numpy as np
import pytest
import reference
from animats import evolved, random_rows
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.spatial.distance import pdist

from evolution import Animat, Config, Population
from evolution.behaviour import BehaviourReader, coding_weights, outputs_that_matter
from evolution.variety import entropy, koza_ratio, mean_squared_distance, mismatch_distance, variety
from rc_gym.errors import InputError
from rc_gym.task import Task

CODING = coding_weights(Config())
INTRONS = np.setdiff1d(np.arange(308), CODING)


def unique(rows):
    return len({tuple(row) for row in np.reshape(rows, (len(rows), -1)).tolist()})


def plays(weights, task, courses=6):
    animat = Animat(weights, task=task)
    return [
        animat.play(random_rows(course, number, task))
        for course in range(courses)
        for number in range(1, 6)
    ]


def test_langdons_example():
    assert variety(["A", "A", "C"]) == 2
    assert koza_ratio(["A", "A", "C"]) == 2 / 3


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    rows=arrays(
        np.int8,
        st.tuples(st.integers(2, 30), st.integers(1, 5)),
        elements=st.sampled_from([-128, -1, 0, 127]),
    ),
    dtype=st.sampled_from([np.int8, np.int64, np.float32, np.float64, np.bool_]),
)
def test_the_plain_functions_agree_with_brute_force(rows, dtype):
    rows = rows.astype(dtype)
    assert variety(rows) == unique(rows)
    counts = list(Counter(map(tuple, rows.tolist())).values())
    assert entropy(rows) == pytest.approx(stats.entropy(counts, base=2))
    assert mean_squared_distance(rows) == pytest.approx(
        pdist(rows.astype(float), "sqeuclidean").mean()
    )
    assert mismatch_distance(rows) == pytest.approx(pdist(rows.astype(float), "hamming").mean())


def test_edge_cases_of_the_plain_functions():
    assert variety(np.array([0.0, -0.0], np.float32)) == 1
    assert variety([2**53, 2**53 + 1]) == 2
    assert math.isnan(mean_squared_distance([[1, 2]]))
    assert mismatch_distance(np.array(["0110", "0111"], "U9")) == 0.25
    assert mismatch_distance([["add", "x"], ["add", "y"]]) == 0.5
    for bad in ([], [[1], [1, 2]], iter([1, 2]), {"a": 1, "b": 2}.values(), [object(), None]):
        with pytest.raises(InputError):
            variety(bad)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"strategy": "none", "mutation_rate": 0.0005},
        {"strategy": "noise-only", "copy_rate": 0.5},
    ],
)
def test_records_agree_with_brute_force_and_keep_the_bounds(options):
    population = Population(Config(population_size=40, **options))
    pairs = outputs_that_matter(population.config)
    inputs = np.array([reference.situation_inputs(situation) for situation, _ in pairs])
    for record in population.records(2500):
        genotypes, phenotypes = population.genotypes, population.phenotypes
        scores = population.fitness[population.fitness >= 0]
        behaviours = np.array(
            [
                Animat(row).outputs(inputs)[range(len(pairs)), [output for _, output in pairs]]
                for row in phenotypes
            ]
        )
        expected = {
            "genotype_variety": unique(genotypes),
            "phenotype_variety": unique(phenotypes),
            "behaviour_variety": unique(behaviours),
            "fitness_variety": unique(scores),
            "coding_genotype_variety": unique(genotypes[:, CODING]),
            "coding_phenotype_variety": unique(phenotypes[:, CODING]),
            "behaviour_distance": pdist(behaviours, "hamming").mean(),
            "fitness_entropy": stats.entropy(np.bincount(scores), base=2),
            "genotype_distance": pdist(genotypes, "sqeuclidean").mean(),
            "phenotype_distance": pdist(phenotypes, "sqeuclidean").mean(),
            "mean_fitness": scores.mean(),
        }
        assert {name: record[name] for name in expected} == pytest.approx(expected)
        assert record["copy_duplicates"] + record["crossover_duplicates"] == 40 - unique(genotypes)
        assert (
            record["behaviour_variety"]
            <= record["coding_phenotype_variety"]
            <= record["phenotype_variety"]
        )
        if population.config.strategy == "none":
            assert record["phenotype_variety"] == record["genotype_variety"] < 40


def test_one_genotype_has_many_phenotypes_so_it_caps_nothing_under_noise():
    (record,) = Population(
        Config(mutation_rate=0), np.tile(evolved()[0].clip(-1, 1), (100, 1))
    ).run(500)
    assert record["genotype_variety"] == 1 < record["behaviour_variety"]


def test_introns_change_genotype_variety_and_no_path():
    assert len(INTRONS) == 224
    random = np.random.default_rng(0)
    for weights in evolved()[::4]:
        twins = np.tile(weights, (3, 1))
        twins[1:, INTRONS] = random.uniform(-1, 1, (2, 224))
        assert (variety(twins), variety(BehaviourReader(Config())(twins))) == (3, 1)
        assert plays(twins[0], Task()) == plays(twins[1], Task()) == plays(twins[2], Task())


@pytest.mark.parametrize(
    "task", [Task(put_down="anywhere"), Task(put_down="water"), Task(raft_parts=False)]
)
def test_animats_counted_alike_take_the_same_paths(task):
    random, read, compared = (
        np.random.default_rng(0),
        BehaviourReader(Config(**task.task_settings())),
        0,
    )
    for weights in [*evolved()[::2], *random.uniform(-1, 1, (12, 308)).astype(np.float32)]:
        nudges = random.normal(0, 0.3, (300, 308)) * (random.random((300, 308)) < 0.02)
        kin = (weights + nudges).astype(np.float32)
        alike = (read(kin) == read(weights[None])).all(axis=1) & nudges[:, CODING].any(axis=1)
        expected = plays(weights, task, 2)
        for other in kin[alike][:8]:
            assert plays(other, task, 2) == expected
            compared += 1
    assert compared > 100


def test_clones_and_teachers_are_counted_birth_by_birth():
    config = Config(strategy="oldest", population_size=8, mutation_rate=0.002, record_interval=300)
    population, teachers, clones = Population(config), Counter(), 0
    for _ in range(300):
        genotypes, phenotypes = population.genotypes, population.phenotypes
        born = population.tournaments - population.ages
        teacher = (phenotypes == population.observe_lesson()[0]).all(axis=1).argmax()
        teachers[teacher, born[teacher]] += 1
        child = population.genotypes[population.ages.argmin()]
        clones += (genotypes == child).all(axis=1).any()
    (record,) = Population(config).run(300)
    assert record["effective_teachers"] == pytest.approx(
        300**2 / sum(n * n for n in teachers.values())
    )
    # A child can also equal an animat that is not its parent, though seldom.
    assert 0.8 * clones <= record["crossover_clones"] <= clones
    assert record["copy_clones"] == 0


def test_identical_parents_make_only_clones_by_either_cause():
    config = Config(strategy="none", mutation_rate=0, copy_rate=0.3, record_interval=2000)
    for record in Population(config, np.zeros((100, 308))).run(4000):
        assert record["copy_clones"] + record["crossover_clones"] == 2000
        assert stats.binomtest(int(record["copy_clones"]), 2000, 0.3).pvalue > 1e-3
        assert record["copy_duplicates"] + record["crossover_duplicates"] == 99
        assert 15 < record["copy_duplicates"] < 45
        assert math.isnan(record["effective_teachers"])


def test_copying_without_selection_loses_variety_as_a_moran_process_does():
    size, runs = 50, 150
    config = Config(
        strategy="none",
        copy_rate=1,
        selection=False,
        population_size=size,
        record_interval=25,
        steps=1,
    )
    measured = np.array(
        [Population(config.replace(seed=seed)).run(400)["genotype_variety"] for seed in range(runs)]
    )
    # Backward in time, a birth joins two of k lineages with chance k (k - 1) / (N (N - 1)).
    lineages = np.arange(size + 1)
    join = lineages * (lineages - 1) / (size * (size - 1))
    chances, theory = np.eye(size + 1)[size], []
    for birth in range(1, 401):
        chances = chances * (1 - join) + np.append((chances * join)[1:], 0)
        if birth % 25 == 0:
            theory.append(chances @ lineages)
    assert (np.abs(measured.mean(axis=0) - theory) < 4 * stats.sem(measured)).all()
    assert measured.mean(axis=0)[3] > 2 * size * math.exp(-2)  # exp(-r G) fails by G = 2


def test_measuring_variety_uses_no_random_number():
    with_it, without = Population(Config()), Population(Config(variety=False))
    assert np.array_equal(with_it.run(2000)["steps"], without.run(2000)["steps"])
    assert np.array_equal(with_it.phenotypes, without.phenotypes)
