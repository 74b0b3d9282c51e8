import numpy as np
import pytest
import reference
from animats import evolved, random_rows

from evolution import Config, Population
from evolution.champion import lesson_agreement
from evolution.kernel_settings import settings_record
from evolution.kernels.imitation import imitate
from evolution.kernels.network import load_weights, store_weights
from evolution.kernels.playing import play_map
from rc_gym.kernels.world.placing import lay_out

PUPIL, TEACHER = np.random.default_rng(0).uniform(-1, 1, (2, 308)).astype(np.float32)
SITUATIONS = [0, 2, 4 + 64, 50, 16 + 5 * 64, 7 * 64]


def taught(situations, config):
    pupil, teacher, learned = config.new_brain(), config.new_brain(), np.empty(308, np.float32)
    load_weights(pupil, PUPIL)
    load_weights(teacher, TEACHER)
    imitate(pupil, teacher, np.array(situations, np.int16), settings_record(config))
    store_weights(pupil, learned)
    return learned


@pytest.mark.parametrize("target", ["raw", "resolved"])
@pytest.mark.parametrize("loss", ["mean", "sum"])
@pytest.mark.parametrize("situation", SITUATIONS)
def test_a_lesson_is_one_step_down_the_numerical_gradient(situation, loss, target):
    inputs = reference.situation_inputs(situation)
    wanted = reference.forward(TEACHER, inputs)
    wanted = reference.resolve(wanted) if target == "resolved" else wanted

    def error(weights):
        return getattr(np, loss)((reference.forward(weights, inputs) - wanted) ** 2 / 2)

    gradient = [
        (error(PUPIL + nudge) - error(PUPIL - nudge)) / 2e-6 for nudge in np.eye(308) * 1e-6
    ]
    change = taught([situation], Config(loss=loss, target=target, clip_learned=False)) - PUPIL
    assert np.allclose(change, -np.array(gradient), rtol=1e-3, atol=1e-5 if loss == "sum" else 3e-7)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"passes": 3},
        {"target": "resolved", "learning_rate": 2},
        {"clip_learned": True, "learning_rate": 9},
    ],
)
def test_a_course_of_lessons_agrees_with_the_reference(options):
    config, situations = Config(loss="mean", **options), SITUATIONS * 20
    expected = reference.learn(PUPIL, TEACHER, map(reference.situation_inputs, situations), config)
    assert np.allclose(taught(situations, config), expected, atol=1e-4)


def test_lessons_use_the_inputs_of_the_reference_even_after_a_repeated_state():
    config = Config(put_down="anywhere", iota=15)
    arena = config.new_arena(config)
    for course, weights in enumerate([*evolved(), PUPIL, TEACHER]):
        map_number = course % 5 + 1
        load_weights(arena.brain, weights)
        lay_out(arena.cells, arena.body, arena.task, arena.own_maps, np.uint64(course), map_number)
        play_map(arena, 7, np.True_)
        traced = [
            reference.situation_inputs(seen) for seen in arena.trace[0, 7 : 7 + arena.body["steps"]]
        ]
        assert np.array_equal(
            traced, reference.play(weights, random_rows(course, map_number)).lessons
        )


def test_nothing_learned_and_no_error_reaches_a_genotype():
    genotypes = np.tile(PUPIL, (100, 1))
    population = Population(Config(mutation_rate=0), genotypes, np.tile(TEACHER, (100, 1)))
    population.run(2000)
    assert np.array_equal(population.genotypes, genotypes)
    assert (population.phenotypes != genotypes).mean() > 0.5


def test_lessons_bring_pupils_closer_to_teachers_and_measuring_changes_nothing():
    population = Population(Config(loss="mean"))
    state = population.state()
    before, after = lesson_agreement(population)
    assert 0.3 < before < after <= 1
    assert all(np.array_equal(state[name], array) for name, array in population.state().items())
    assert np.isnan(lesson_agreement(Population(Config(strategy="noise-only")))).all()
