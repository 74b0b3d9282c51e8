"""The renderer alone, on plain scenes."""

import io
import itertools
from dataclasses import replace

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from render import Heat, Mood, Panel, Scene, Thing, write_gif
from render.board import scale_of
from render.sprites import sprite

MEADOW = Scene(np.zeros((20, 20), np.uint8), (0, 0))


def draw(scene):
    return Panel(scene.layers.shape).draw(scene)


def cell(frame, x, y):
    return frame[72 + 24 * y :, 16 + 24 * x :][:24, :24]


def test_objects_differ_in_outline_alone():
    things = Thing.RESOURCE, Thing.STONE, Thing.TRAP, Thing.A, Thing.B, Thing.RAFT
    outlines = [pygame.surfarray.array_alpha(sprite(thing, 24)) > 127 for thing in things]
    for one, other in itertools.combinations(outlines, 2):
        assert (one ^ other).sum() > 0.15 * (one | other).sum()


def test_every_thing_and_pile_has_a_tile_of_its_own():
    kinds = [0, *Thing, Thing.STONE | Thing.A, Thing.STONE | Thing.B, Thing.A | Thing.B]
    kinds.append(Thing.STONE | Thing.A | Thing.B)
    frames = [draw(replace(MEADOW, layers=np.full((20, 20), kind, np.uint8))) for kind in kinds]
    assert len({cell(frame, 9, 9).tobytes() for frame in frames}) == len(kinds)


@pytest.mark.parametrize(
    "change",
    [
        {"position": (3, 4)},
        {"trail": [(5, 5), (6, 6)]},
        {"carried": Thing.A},
        {"title": "x" * 500},
        {"subtitle": "map 2"},
        {"badges": [("1", Mood.GLAD), ("2", None)]},
        {"step": 1},
        {"caption": "Drowned"},
        {"mood": Mood.HURT},
        {"dimmed": True},
    ],
    ids=lambda change: next(iter(change)),
)
def test_each_part_of_a_scene_shows(change):
    assert (draw(replace(MEADOW, **change)) != draw(MEADOW)).any()


def test_each_power_of_ten_is_brighter_than_the_last():
    values = np.zeros((20, 20))
    values[10, 1:] = 10.0 ** np.arange(-17, 2)
    frame = draw(replace(MEADOW, heat=Heat(values)))
    brightness = [int(cell(frame, x, 10)[5, 5].sum()) for x in range(20)]
    assert brightness == sorted(set(brightness))
    assert scale_of(Heat(values)) == (-18, 10)


def test_what_attracts_and_what_repels_both_show():
    flat = np.zeros((20, 20))
    heats = Heat(flat), Heat(flat, attracts=[Thing.A]), Heat(flat, repels=[Thing.A]), Heat(flat - 1)
    assert len({draw(replace(MEADOW, heat=heat)).tobytes() for heat in heats}) == len(heats)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(3, 40), st.integers(3, 40), st.integers(0, 1000))
def test_a_frame_does_not_depend_on_those_before(height, width, seed):
    random = np.random.default_rng(seed)
    panel, frames = Panel((height, width)), []
    for heat in None, Heat(random.normal(size=(height, width))), None:
        layers = random.choice(np.uint8([0, 0, 0, *Thing]), (height, width))
        walk = (random.integers(-1, 2, (30, 2)).cumsum(0)).clip(0, (width - 1, height - 1))
        trail = [(x, y) for x, y in walk.tolist()]
        scene = Scene(layers, trail[-1], trail, heat=heat)
        frames.append((panel.draw(scene), draw(scene)))
    for reused, fresh in frames:
        assert np.array_equal(reused, fresh)


@pytest.mark.parametrize("shape", [(3, 3), (3, 128), (128, 3), (41, 77), (128, 128)])
def test_any_grid_gives_a_frame_that_a_video_encoder_takes(shape):
    scene = Scene(np.full(shape, Thing.RESOURCE, np.uint8), (shape[1] - 1, shape[0] - 1))
    height, width, _ = draw(scene).shape
    assert height % 2 == width % 2 == 0
    assert max(height, width) <= 1080


def test_drawing_survives_another_library_quitting_pygame():
    draw(MEADOW)
    pygame.quit()
    assert (draw(replace(MEADOW, title="never drawn before")) != draw(MEADOW)).any()


def test_a_gif_reads_back_as_its_frames():
    heat = Heat(np.logspace(-9, 1, 400).reshape(20, 20))
    scenes = MEADOW, MEADOW, replace(MEADOW, position=(5, 5)), replace(MEADOW, heat=heat), MEADOW
    frames, file = [draw(scene) for scene in scenes], io.BytesIO()
    write_gif(file, zip(frames, [0.5, 0.1, 0.001, 0.1, 2], strict=True), "a comment")
    durations = []
    with Image.open(file) as gif:
        assert gif.info["loop"] == 0
        for frame, read in zip(frames, ImageSequence.Iterator(gif), strict=True):
            error = np.abs(np.asarray(read.convert("RGB"), np.int16) - frame)
            assert error.mean() < 0.2 and error.max() < 64
            durations.append(read.info["duration"])
    assert durations == [500, 100, 20, 100, 2000]
