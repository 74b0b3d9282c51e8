import numpy as np
import pytest
import reference

from evolution import Animat

KINDS = [0, 1, 2, 4, 8, 16, 32, 18]


def observation_of(cells, x, y):
    planes = np.zeros((11, *cells.shape), np.uint8)
    planes[:6] = [cells >> bit & 1 for bit in range(6)]
    planes[6, y, x] = 1
    return planes


def animat_with(wishes, iota=15):
    """An animat whose wishes are the same in every situation."""
    weights = np.zeros(308)
    weights[:7] = 5
    weights[40::4] = wishes
    return Animat(weights, iota)


@pytest.mark.parametrize("iota", [0.3, 1, 15, 100])
@pytest.mark.parametrize("shape", [(20, 20), (3, 5), (17, 20), (22, 7), (70, 64)])
def test_the_landscape_equals_the_reference_bit_for_bit(shape, iota):
    random = np.random.default_rng(shape)
    for _ in range(5):
        cells = random.integers(64, size=shape) * (random.random(shape) < 0.1)
        wishes = random.integers(-1, 2, 67)
        shown = animat_with(wishes, iota).insight(observation_of(cells, 0, 0)).landscape
        assert np.array_equal(shown, reference.landscape(cells, wishes, iota) / np.float64(2**100))


def test_shortcuts_give_the_landscapes_move_even_among_crowded_attractors():
    random = np.random.default_rng(0)
    for _ in range(150):
        cells = random.choice(KINDS, (20, 20)) * (random.random((20, 20)) < random.random() ** 2)
        if random.random() < 0.3:
            cells = np.where(random.random((20, 20)) < 0.8, 2, 0)  # pockets that reach the cap
        if random.random() < 0.5:
            cells[:, random.integers(20)] = 4
        wishes = random.integers(-1, 2, 67)
        animat, heights = animat_with(wishes), reference.landscape(cells, wishes, 15)
        for x, y in random.integers(20, size=(60, 2)):
            move = animat.act(observation_of(cells, x, y)) % 9
            dx, dy = [(0, 0), *((i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)][move]
            assert (x + dx, y + dy) == reference.climb(heights, x, y)


def test_a_remembered_landscape_is_never_mistaken_for_another():
    random = np.random.default_rng(1)
    wishes = np.resize([0, 1, -1], 67)
    animat = animat_with(wishes)
    worlds = random.integers(3, size=(200, 4, 5))
    expected = [reference.landscape(cells, wishes, 15) / np.float64(2**100) for cells in worlds]
    for index in random.integers(200, size=3000):
        shown = animat.insight(observation_of(worlds[index], 0, 0)).landscape
        assert np.array_equal(shown, expected[index])
