from collections import Counter

import numpy as np
import pytest
from scipy import stats

from evolution import Config, Population
from evolution.teacher_rules import TeacherRule
from rc_gym.errors import InputError

HEADER = (
    "import numpy as np\nfrom evolution.teacher_rules import *\ndef choose_teacher(birth):\n    "
)


class Birth:
    """One tournament of a population, seen from outside."""

    def __init__(self, population):
        before, wins = population.phenotypes, population.wins
        self.youngest = int(population.ages.argmin())
        teacher_weights = population.observe_lesson()[0]
        (self.teacher,) = np.flatnonzero((before == teacher_weights).all(axis=1))
        self.loser = int(population.ages.argmin())
        (self.winner,) = np.flatnonzero(population.wins > wins)
        self.wins, self.fitness = population.wins.copy(), population.fitness
        self.wins[self.loser] = wins[self.loser]  # it was still there when the teacher was chosen


def births(strategy, count=400, size=10):
    population = Population(Config(strategy=strategy, population_size=size, mutation_rate=0.1))
    population.run(1)
    return [Birth(population) for _ in range(count)]


def custom(body, **options):
    config = Config(**{"strategy": "custom"} | options)
    return Population(config, teacher_rule=TeacherRule(HEADER + body))


@pytest.mark.parametrize("strategy", ["best-parent", "imitation-only"])
def test_the_winner_teaches(strategy):
    assert all(birth.teacher == birth.winner for birth in births(strategy))


def test_the_fittest_teaches_with_ties_at_random():
    seen = births("fittest")
    for birth in seen:
        # A loser's score is gone by now, but was no higher than the winner's.
        teacher = birth.winner if birth.teacher == birth.loser else birth.teacher
        assert birth.fitness[teacher] == birth.fitness.max()
    assert any(birth.teacher == birth.loser for birth in seen)
    assert len({birth.teacher for birth in seen}) == 10
    assert any(birth.fitness.max() > birth.fitness[birth.winner] for birth in seen)


def test_the_one_with_most_wins_teaches():
    assert all(birth.wins[birth.teacher] == birth.wins.max() for birth in births("oldest"))


def test_the_last_child_teaches():
    assert all(birth.teacher == birth.youngest for birth in births("youngest"))


def test_anyone_teaches():
    counts = Counter(birth.teacher for birth in births("random"))
    assert stats.chisquare([counts[index] for index in range(10)]).pvalue > 1e-3


def test_a_mix_is_drawn_at_each_birth():
    seen = [
        birth
        for birth in births("youngest:0.2,best-parent:0.8", 1000)
        if birth.winner != birth.youngest
    ]
    assert all(birth.teacher in (birth.winner, birth.youngest) for birth in seen)
    by_winner = sum(birth.teacher == birth.winner for birth in seen)
    assert stats.binomtest(int(by_winner), len(seen), 0.8).pvalue > 1e-3


def test_a_strategy_has_one_spelling():
    assert Config(strategy="Random:.20, fittest:8e-1").strategy == "fittest:0.8,random:0.2"
    assert Config(strategy="oldest:1").strategy == "oldest"


def test_imitation_has_its_probability():
    population = Population(Config(imitation_probability=0.25))
    for _ in range(300):
        population.observe_lesson()
    assert stats.binomtest(300, population.tournaments, 0.25).pvalue > 1e-3


@pytest.mark.parametrize(("strategy", "changed"), [("none", 0), ("noise-only", 2)])
def test_controls_without_imitation_change_only_the_errors(strategy, changed):
    population = Population(Config(strategy=strategy))
    population.run(1000)
    assert ((population.genotypes != population.phenotypes).sum(axis=1) == changed).all()


def test_imitation_only_makes_no_errors():
    population = Population(Config(strategy="imitation-only"))
    before_lessons = population.observe_lesson()[1]
    assert np.array_equal(before_lessons, population.genotypes[population.ages.argmin()])


@pytest.mark.parametrize(
    ("strategy", "body"),
    [
        ("best-parent", "return birth.winner"),
        ("random", "return anyone(birth)\ndef anyone(b): return random_below(b, len(b.wins))"),
    ],
)
def test_a_custom_rule_can_repeat_a_built_in_one(strategy, body):
    expected = Population(Config(strategy=strategy)).run(2000)
    assert custom(body).run(2000).tobytes() == expected.tobytes()


def test_a_custom_rule_sees_ages_and_weights():
    population = custom("return np.argmax(birth.ages + birth.phenotypes[:, 0] * 1e-3)")
    for _ in range(300):
        oldest = np.argmax(population.ages + population.phenotypes[:, 0] * 1e-3)
        assert np.array_equal(population.phenotypes[oldest], population.observe_lesson()[0])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return -1", "returned -1, not an index from 0 to 99"),
        ("return birth.fitness[100]", "raised an error"),
        ("return at(birth.wins)\ndef at(wins): return wins[100]", "raised an error"),
        ("return np.random.randint(100)", "no seed could repeat"),
        ("return one()\nimport random\ndef one(): return random.randrange(9)", "no seed could"),
        ("import math; return 0", "cannot compile"),
        ("return 0.5", "whole number, not float64"),
        ("birth.wins[0] = 1; return 0", "cannot compile"),
        ("return (", "line 4: SyntaxError"),
        ("return 0\nimport nowhere", "line 5: ModuleNotFoundError"),
        ("return 0\ndel choose_teacher", "no function choose_teacher"),
    ],
)
def test_a_bad_rule_gets_one_line(body, message):
    with pytest.raises(InputError, match=message) as error:
        custom(body).run(1)
    assert "\n" not in str(error.value)


def test_a_rule_and_the_custom_strategy_need_each_other():
    with pytest.raises(InputError, match="no teacher rule"):
        Population(Config(strategy="custom"))
    with pytest.raises(InputError, match="does not name custom"):
        custom("return 0", strategy="fittest")
