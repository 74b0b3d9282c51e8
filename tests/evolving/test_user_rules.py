"""Rules that are given as functions: when to learn, and how."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from evolution import (
    NO_TEACHER,
    Config,
    LessonRule,
    Population,
    TeacherRule,
    add_outer,
    dot,
    random_uniform,
)
from evolution.champion import lesson_agreement
from rc_gym import InputError

SMALL = Config(population_size=10, record_interval=10, loss="mean", clip_learned=False)
CUSTOM = SMALL.replace(strategy="custom")


def in_numpy(lesson):
    error = (lesson.targets - lesson.outputs) * (1 - lesson.outputs**2)
    blame = (error @ lesson.output_weights) * (1 - lesson.hidden**2)
    lesson.output_weights += lesson.rate * np.outer(error, lesson.hidden)
    lesson.hidden_weights += lesson.rate * np.outer(blame, lesson.inputs)


def with_biases(lesson):
    error = (lesson.targets - lesson.outputs) * (1 - lesson.outputs**2)
    blame = dot(error, lesson.output_weights) * (1 - lesson.hidden**2)
    add_outer(lesson.output_weights, error, lesson.hidden, lesson.rate)
    add_outer(lesson.hidden_weights, blame, lesson.inputs, lesson.rate)
    lesson.output_biases += lesson.rate * error
    lesson.hidden_biases += lesson.rate * blame


def above(threshold):
    def is_keen(genes):
        return genes[0] > threshold

    def if_keen(birth):
        return birth.winner if is_keen(birth.child_genotype) else NO_TEACHER

    return if_keen


def same_state(one, other):
    return all(np.array_equal(array, other.state()[name]) for name, array in one.state().items())


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        (in_numpy, {}),
        (in_numpy, {"passes": 2, "target": "resolved", "clip_learned": True}),
        (with_biases, {"hidden": 6, "biases": True}),
    ],
)
def test_the_built_in_lesson_can_be_written_as_a_rule(rule, changes):
    for seed in range(5):
        config = SMALL.replace(seed=seed, **changes)
        expected = Population(config).observe_lesson()
        assert np.abs(expected[2] - expected[1]).max() > 0.01
        assert np.allclose(
            Population(config, lesson_rule=rule).observe_lesson(), expected, atol=1e-3
        )


def test_a_lesson_has_a_fresh_memory_the_genes_the_step_and_the_stream():
    def note(lesson):
        lesson.output_memory[0, 0] += 1
        lesson.weights[:4] = (
            lesson.memory[40],
            lesson.genotype[7],
            lesson.rate,
            np.float32(lesson.step),
        )
        lesson.weights[4] = random_uniform(lesson)

    population = Population(SMALL, lesson_rule=note)
    population.run(300)
    count, gene, rate, step, draw = population.phenotypes[:, :5].T
    assert np.array_equal(count, step + 1)
    assert np.array_equal(gene, population.genotypes[:, 7])
    assert np.allclose(rate, 1 / 67)
    assert len(set(draw)) == 10
    parts = Population(SMALL, lesson_rule=note)
    parts.run(100)
    (parts := pickle.loads(pickle.dumps(parts))).run(200)
    assert same_state(parts, population)


def test_a_teacher_rule_sees_the_child_and_may_name_no_teacher():
    config = CUSTOM.replace(transcription_errors=0, mutation_rate=0.5, population_size=50)
    population = Population(config, teacher_rule=above(0))
    population.run(1500)
    learned = (population.genotypes != population.phenotypes).any(axis=1)
    assert 0 < learned.sum() < 50
    assert np.array_equal(learned, population.genotypes[:, 0] > 0)


def test_a_rule_that_never_teaches_is_the_control_without_imitation():
    def after_two_errors_nobody(birth):
        return NO_TEACHER if np.sum(birth.child_genotype != birth.child_phenotype) == 2 else 0

    population = Population(CUSTOM, teacher_rule=after_two_errors_nobody)
    control = Population(SMALL.replace(strategy="noise-only"))
    assert population.run(200).tobytes() == control.run(200).tobytes()
    assert np.isnan(lesson_agreement(population)).all()


def test_a_digest_follows_all_that_a_function_uses():
    digests = [TeacherRule.of(above(threshold)).digest for threshold in (0, 0, 0.5)]
    assert digests[0] == digests[1] != digests[2]
    lambdas = [lambda birth: birth.mate, lambda birth: birth.winner, lambda birth: birth.mate]
    one, other, same = (TeacherRule.of(rule).digest for rule in lambdas)
    assert one == same != other


def test_a_functions_source_is_the_same_rule_as_a_file(tmp_path):
    rule = TeacherRule.of(above(0))
    (tmp_path / "rule.py").write_text(rule.source)
    filed = TeacherRule.of(f"{tmp_path / 'rule.py'}:if_keen")
    assert filed.digest == rule.digest
    assert filed.plain().__code__.co_names[0] == "is_keen"


def test_a_function_without_source_runs_and_keeps_its_digest():
    program = (
        "from evolution import TeacherRule\n"
        "def rule(birth): return birth.mate if birth.winner in (1, 2) else 0\n"
        "print(TeacherRule.of(rule).digest)"
    )
    names = {}
    exec(program, names)
    assert Population(CUSTOM, teacher_rule=names["rule"]).run(10)["effective_teachers"] < 4
    elsewhere = subprocess.check_output([sys.executable, "-c", program])
    assert elsewhere.decode().strip() == TeacherRule.of(names["rule"]).digest


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("lesson.output_weights += np.outer(lesson.hidden, lesson.outputs)", "line 3: ValueError"),
        ("lesson.hidden_biases += 1", "line 3: AttributeError"),
        ("return lesson.weights * 2", "in place and return nothing"),
        ("lesson.weights[0] = np.random.rand()", "no seed could repeat"),
        ("lesson.weights[0] = len({}.fromkeys('a'))", "cannot compile the lesson rule"),
        ("lesson.weights[lesson.step * 100] = 0", "raised an error"),
        ("lesson.weights = lesson.weights * np.float64(2)", r"write lesson.weights\[:\] ="),
        (
            "if lesson.step: lesson.weights = lesson.weights[:5].copy()",
            "cannot compile the lesson rule",
        ),
        ("lesson.weights[0] = np.nan", "made a weight NaN"),
    ],
)
def test_a_faulty_lesson_gets_one_line(body, cause):
    rule = LessonRule(f"import numpy as np\ndef learn(lesson):\n    {body}")
    with pytest.raises(InputError, match=cause) as error:
        Population(SMALL.replace(clip_learned=True), lesson_rule=rule).run(20)
    assert "\n" not in str(error.value)


def test_a_fault_leaves_the_population_as_it_was_before_that_tournament():
    def until_old(birth):
        return birth.winner if birth.ages.max() < 17 else 99

    population, sound = Population(CUSTOM, teacher_rule=until_old), Population(SMALL)
    with pytest.raises(InputError, match="returned 99"):
        population.run(1000)
    assert population.tournaments % 10
    sound.run(population.tournaments)
    assert same_state(population, sound)


def test_a_rule_must_be_a_function_that_has_a_use():
    with pytest.raises(InputError, match="must be a function"):
        Population(lesson_rule=3)
    with pytest.raises(InputError, match="none gives no lessons"):
        Population(Config(strategy="none"), lesson_rule=in_numpy)
