"""A raft is put in by a known stage, or arises in a real run, and the trace must say where."""

import copy

import numpy as np
import pytest

from evolution import Animat, Config, Population, load_agent, random_uniform, trace
from evolution.tracing import spells
from evolution.tracing.descent import Descent
from evolution.tracing.judging import NONE, WHOLE, Judge
from evolution.tracing.replays import Replay
from rc_gym import InputError
from rc_gym.kernels.world.rules import OUTCOMES

RAFT = load_agent("raft").weights
HAND_FOR_A, ON_GRASS = 301, 10  # both are -1, and the raft needs both
SMALL = Config(population_size=20, record_interval=50, variety=False)
STILL = SMALL.replace(mutation_rate=0)
# The run of docs/findings/study/best-parent/0000.
FINDING = Config(seed=70070517130453, variety=False)


def broken(*indices):
    weights = RAFT.copy()
    weights[list(indices)] = 1
    return weights


def planted(config, genotypes, phenotypes=None, tournaments=2000, **rules):
    genotypes = np.resize(genotypes, (config.population_size, len(RAFT)))
    phenotypes = genotypes if phenotypes is None else np.resize(phenotypes, genotypes.shape)
    founders = {"genotypes": genotypes, "phenotypes": phenotypes}
    return Replay(config, rules, tournaments, {}, founders).trace(5, 200, lambda _: None)


def wins(config, weights, map_number):
    """Success by other code, on other layouts."""
    plays = Animat.under(config, weights).play_map(config, map_number, np.arange(400))
    return np.isin(plays.outcomes, [OUTCOMES.index("resource"), OUTCOMES.index("raft")]).mean()


def stroke_of_genius(lesson):
    if lesson.step == 0 and random_uniform(lesson) < 0.01:
        lesson.weights[301] = -1


@pytest.mark.parametrize("seed", [0, 2])
@pytest.mark.parametrize(
    ("stage", "changes"),
    [
        ("mutation", {"strategy": "none", "mutation_rate": 0.002, "mutation_sd": 2}),
        ("transcription", {"strategy": "noise-only"}),
    ],
)
def test_a_raft_put_in_by_a_gene_or_an_error(stage, changes, seed):
    found = planted(STILL.replace(seed=seed, **changes), broken(HAND_FOR_A), tournaments=4000)
    first = found.first
    assert first.made_by == stage
    assert first.success["crossover"] < 0.25 and first.success[stage] >= 0.5
    assert wins(found.config, first.weights["lesson"], 5) > 0.45
    assert 1 <= len(first.changes) <= first.changed <= 3
    undone = first.weights["lesson"].copy()
    undone[first.changes[0].weight] = first.changes[0].before
    assert wins(found.config, undone, 5) < 0.5
    if stage == "mutation":
        assert found.sources[0].inheritances > 0 == found.sources[0].lessons
        assert found.passing["share"]["parent has it"] > 0.8
    else:
        assert not found.counts["genotypes"].any()
        assert all(legacy.heirs == 1 for legacy in found.sources)


@pytest.mark.parametrize("inheritance", ["darwinian", "lamarckian"])
def test_a_raft_put_in_by_a_lesson(inheritance):
    config = STILL.replace(strategy="imitation-only", inheritance=inheritance)
    found = planted(config, broken(HAND_FOR_A), lesson_rule=stroke_of_genius)
    assert found.first.made_by == "lesson"
    assert found.first.changes == [(HAND_FOR_A, "hidden 2 -> hand for A", 1, -1)]
    assert "from a teacher that wins 0.0%: 0.0% before it, 100.0% after" in found.first.cause
    if inheritance == "lamarckian":
        assert found.heirs == 20 and found.sources[0].inheritances > 10
    else:
        assert not found.counts["genotypes"].any()


def test_a_broken_copy_that_is_mended_is_no_new_source(monkeypatch):
    population = Population(Config(strategy="none", mutation_rate=0.01, seed=82, variety=False))
    population.run(44_500)

    def sources():
        again, judge = copy.deepcopy(population), Judge(population.config, 5)
        descent = Descent(again, 47_000, judge, lambda _: None, [])
        return descent.first.case.id, {line.source.case.id for line in descent.heirs}

    first, found = sources()
    assert found == {first}
    monkeypatch.setattr(spells, "_LONGEST_GAP", 0)
    assert len(sources()[1]) > 1


def test_a_raft_put_together_by_crossover():
    found = planted(STILL.replace(strategy="none"), [broken(HAND_FOR_A), broken(ON_GRASS)])
    assert found.first.made_by == "crossover"
    assert found.first.success["crossover"] == 1
    assert found.heirs == 20


def test_a_raft_that_was_in_a_founder():
    genotypes = [broken(HAND_FOR_A)] * 7 + [RAFT] + [broken(HAND_FOR_A)] * 12
    found = planted(STILL.replace(strategy="none"), genotypes)
    assert (found.first.id, found.first.tournament, found.first.made_by) == (7, 0, "founder")
    assert [(legacy.origin.id, legacy.heirs) for legacy in found.sources] == [(7, 20)]
    assert found.figure()


def test_a_raft_in_genes_that_no_parent_showed():
    found = planted(STILL.replace(strategy="none"), RAFT, broken(HAND_FOR_A), tournaments=100)
    assert (found.first.id, found.first.made_by) == (20, "inheritance")


def test_a_raft_built_up_in_steps():
    judge, poor = Judge(SMALL, 5), RAFT.copy()
    poor[305] = 0.75
    assert 0.25 < judge.success(poor) < 0.45
    found = planted(SMALL.replace(strategy="none"), poor)
    assert found.first.made_by == "steps"
    assert "built up in steps" in found.first.cause


def test_a_map_achieved_by_luck():
    poor = RAFT.copy()
    poor[305] = 0.75
    config = STILL.replace(strategy="none", population_size=60, record_interval=20)
    genotypes = np.resize(poor, (60, len(RAFT)))
    population = Population(config, genotypes)
    population.run(300)
    replay = Replay(config, {}, 300, population.achieved, {"genotypes": genotypes})
    found = replay.trace(None, 50, lambda _: None)
    assert found.map > 1 and found.first is None and found.heirs == 0 and found.figure() is None
    assert found.best_of_the_rest == pytest.approx(wins(config, poor, found.map), abs=0.1)
    assert "by luck" in repr(found) and "by luck" in found._repr_html_()


def test_a_sham_s_teacher_passes_nothing_on():
    found = planted(STILL.replace(strategy="sham", learning_rate=0.01), RAFT, tournaments=300)
    assert found.heirs and found.births["teacher"].isna().all()
    assert all(legacy.lessons == 0 for legacy in found.sources)


@pytest.fixture(scope="module")
def finding():
    population = Population(FINDING)
    population.run(9000)
    return population, trace(population, quiet=True)


def test_the_first_raft_of_the_findings_was_made_by_a_lesson(finding):
    _, found = finding
    assert (found.map, found.achieved, found.counts["animats"][4000]) == (5, 4000, 1)
    assert found.first.made_by == "lesson" and found.first.success["teacher"] == 0
    earlier = list(Population(FINDING).births(found.first.tournament))
    assert np.array_equal(earlier[-1].weights[-1], found.first.weights["lesson"])
    assert (
        wins(FINDING, earlier[-1].weights[2], 5)
        < 0.1
        < 0.75
        < wins(FINDING, earlier[-1].weights[3], 5)
    )
    assert max(wins(FINDING, birth.weights[-1], 5) for birth in earlier[-300:-1]) < 0.5
    assert "<img" in found._repr_html_() and len(repr(found).splitlines()) < 40


def test_the_source_is_on_the_line_of_teachers_of_those_that_have_it(finding):
    population, found = finding
    (origin, heirs, lessons, _), *others = found.sources
    able = [wins(FINDING, weights, 5) >= 0.5 for weights in population.phenotypes]
    assert not others and abs(heirs - sum(able)) <= 3 and lessons > 10
    births = {birth.id: birth for birth in Population(FINDING).births(9000)}
    animat = int(population.ids[able][0])
    while animat > origin.id:
        animat = births[animat].teacher
    assert animat == origin.id != found.first.id
    assert found.passing["share"]["teacher has it"] > 0.7 > 0.2 > found.passing["share"].iloc[0]


@pytest.mark.parametrize(
    "changes",
    [
        {"hidden": 6, "biases": True, "stuck": "roam"},
        {"seasons": [{}, {"traps": 20}], "season_length": 70, "strategy": "oldest"},
        {"layouts": ["@...R\n.....\n.....\n.....\n....."], "copy_rate": 0.5},
        {"strategy": "random", "replacement": "tournament", "imitation_probability": 0.5},
    ],
)
def test_other_kinds_of_run(changes):
    population = Population(SMALL.replace(population_size=60, **changes))
    population.run(600)
    found = trace(population, 1, window=100, quiet=True)
    assert wins(found.config, list(found.first.weights.values())[-1], 1) > 0.45
    assert found.counts.to_numpy().max() <= found.config.population_size
    assert found.first.cause[:20] in " ".join(repr(found).split())


def test_the_screen_agrees_with_a_long_test_away_from_the_bounds():
    judge, rng = Judge(SMALL, 5), np.random.default_rng(0)
    rows = (RAFT + rng.normal(0, 0.15, (60, len(RAFT)))).astype(np.float32)
    pairs = [(wins(SMALL, row, 5), judge.grade(row)) for row in rows]
    assert {grade for success, grade in pairs if success > 0.7} == {WHOLE}
    assert {grade for success, grade in pairs if success < 0.1} == {NONE}


def test_births_say_what_the_population_became():
    population, plain = Population(SMALL), Population(SMALL)
    living = dict(zip(population.ids.tolist(), population.phenotypes, strict=True))
    for birth in list(population.births(250)):
        assert {birth.winner, birth.mate, birth.teacher} <= living.keys()
        del living[birth.replaced]
        living[birth.id] = birth.weights[-1]
    plain.run(250)
    assert np.array_equal([living[animat] for animat in plain.ids], plain.phenotypes)
    assert all(np.array_equal(plain.state()[name], it) for name, it in population.state().items())


def test_a_population_with_founders_of_its_own_is_refused():
    population = Population(SMALL, np.resize(RAFT, (20, len(RAFT))))
    population.run(10)
    with pytest.raises(InputError, match="the replay is not the run"):
        trace(population, 5, quiet=True)
