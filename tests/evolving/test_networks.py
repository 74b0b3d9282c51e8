"""Every shape of network, against the plain reference and against numerical gradients."""

import json
import pickle

import numpy as np
import pytest
import reference
from animats import random_rows

from evolution import Animat, Config, Population, choose_champion
from evolution.behaviour import BehaviourReader, coding_weights, outputs_that_matter
from evolution.kernel_settings import settings_record
from evolution.kernels.imitation import imitate
from evolution.kernels.network import load_weights, store_weights
from rc_gym import InputError

SITUATIONS = [0, 2, 4 + 64, 50, 16 + 5 * 64, 7 * 64]
INPUTS = np.array([reference.situation_inputs(situation) for situation in SITUATIONS])


@pytest.fixture(params=range(64), ids=lambda n: f"{n // 2 + 1}{'-biased' * (n % 2)}")
def config(request):
    return Config(hidden=request.param // 2 + 1, biases=bool(request.param % 2), stuck="stay")


def two_animats(config):
    return (
        np.random.default_rng(config.weight_count)
        .uniform(-1, 1, (2, config.weight_count))
        .astype("f4")
    )


def taught(pupil, teacher, situations, config):
    brains, learned = (config.new_brain(), config.new_brain()), np.empty_like(pupil)
    for brain, weights in zip(brains, (pupil, teacher), strict=True):
        load_weights(brain, weights)
    imitate(*brains, np.array(situations, np.int16), settings_record(config))
    store_weights(brains[0], learned)
    return learned


def test_outputs_behaviour_and_play_agree_with_the_reference(config):
    weights = two_animats(config)[0]
    assert len(weights) == 77 * config.hidden + config.biases * (config.hidden + 67)

    def resolved(inputs):
        return reference.resolve(reference.forward(weights, inputs, config.hidden))

    animat = Animat.under(config, weights)
    assert np.array_equal(animat.outputs(INPUTS), list(map(resolved, INPUTS)))
    pairs = outputs_that_matter(config)
    behaviour = [resolved(reference.situation_inputs(seen))[output] for seen, output in pairs]
    assert BehaviourReader(config)(weights[None])[0].tolist() == behaviour
    rows = random_rows(config.hidden, 2)
    play, expected = (
        animat.play(rows, steps=25),
        reference.play(weights, rows, steps=25, hidden=config.hidden),
    )
    assert (play.outcome, play.path) == (expected.outcome, expected.path)


def test_a_lesson_is_a_step_down_the_numerical_gradient(config):
    (pupil, teacher), config = two_animats(config), config.replace(loss="sum", clip_learned=False)
    wanted = reference.forward(teacher, INPUTS[3], config.hidden)

    def error(weights):
        return np.sum((reference.forward(weights, INPUTS[3], config.hidden) - wanted) ** 2 / 2)

    change = taught(pupil, teacher, SITUATIONS[3:4], config) - pupil
    # Random directions involve every weight, at the cost of a few.
    for direction in np.random.default_rng(0).normal(size=(8, len(pupil))):
        slope = (error(pupil + 1e-6 * direction) - error(pupil - 1e-6 * direction)) / 2e-6
        assert change @ direction == pytest.approx(-slope, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("clip", [False, True])
def test_a_course_of_lessons_agrees_with_the_reference(config, clip):
    (pupil, teacher), config = two_animats(config), config.replace(loss="mean", clip_learned=clip)
    expected = reference.learn(pupil, teacher, np.tile(INPUTS, (5, 1)), config)
    assert np.allclose(taught(pupil, teacher, SITUATIONS * 5, config), expected, atol=1e-4)


@pytest.mark.parametrize("biases", [False, True])
def test_exactly_the_coding_weights_can_change_behaviour(biases):
    config = Config(hidden=3, biases=biases)
    weights, read = two_animats(config)[0] / 2, BehaviourReader(config)
    nudges = 50 * np.eye(len(weights), dtype="f4")
    changed = [
        (read(weights + sign * nudges) != read(weights[None])).any(axis=1) for sign in (1, -1)
    ]
    assert np.array_equal(np.flatnonzero(np.any(changed, axis=0)), coding_weights(config))


def test_a_wider_network_evolves_and_its_file_records_its_shape(tmp_path):
    population = Population(Config(hidden=8, biases=True, population_size=20))
    assert population.config.mutation_rate == 1 / 691
    population.run(2000)
    assert (population.phenotypes != population.genotypes)[:, -67:].mean() > 0.9
    champion = choose_champion(population)
    champion.save(tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text())["hidden"] == 8
    for copy in Animat.load(tmp_path / "a.json"), pickle.loads(pickle.dumps(champion)):
        assert copy.anatomy == champion.anatomy
        assert np.array_equal(copy.outputs(INPUTS), champion.outputs(INPUTS))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Config(hidden=0), "hidden cannot be 0"),
        (lambda: Config(hidden=33), "hidden cannot be 33"),
        (lambda: Config(hidden=1, transcription_errors=78), "the network has 77 weights"),
        (lambda: Animat(np.zeros(616)), "308 numbers, not 616, with hidden=4"),
        (lambda: Population(Config(hidden=8), np.zeros((100, 308))), r"shape \(100, 616\)"),
    ],
)
def test_a_wrong_shape_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
