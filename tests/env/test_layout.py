import gymnasium as gym
import numpy as np
import pytest

from rc_gym.errors import InputError
from rc_gym.layout import parse_layout

ROWS = [".SWR", "@AW.", "TBW."]
CELLS = [[0, 2, 4, 1], [0, 16, 4, 0], [8, 32, 4, 0]]


def test_rows_text_and_files_give_the_same_map(tmp_path):
    path = tmp_path / "map.txt"
    path.write_text("\n".join(ROWS))
    for source in ROWS, tuple(ROWS), "\n    .SWR\n    @AW.\n    TBW.\n", path, str(path):
        layout = parse_layout(source)
        assert (layout.cells.tolist(), layout.start) == (CELLS, (0, 1))


@pytest.mark.parametrize(
    "saved",
    [
        b".SWR\r\n@AW.\r\nTBW.\r\n",
        b".SWR\r@AW.\rTBW.",
        b"\xef\xbb\xbf.SWR\n@AW.\nTBW.\n",
        b"\n.swr  \n\n@aw.\t\ntbw.\n\n\n",
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    path = tmp_path / "map.txt"
    path.write_bytes(saved)
    layout, clean = parse_layout(path), parse_layout(ROWS)
    assert (layout.cells.tolist(), layout.start) == (clean.cells.tolist(), clean.start)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["@..", "", "  .#.", "..."], "line 3, column 4: '#' is not one of"),
        (["@..", ". .", "..."], "line 2, column 2: ' ' is not one of"),
        (["@..", "..@", "..."], "line 2, column 3: a second start"),
        (["@.@", "...", "..."], "line 1, column 3: a second start"),
        (["@...", "...", "...."], "line 2, column 4: this row has 3 cells, but the first has 4"),
        (["@..", "....", "..."], "line 2, column 4: this row has 4 cells"),
        (["@.", "..", ".."], "line 1, column 3: a map needs at least 3 columns"),
        (["@" + "." * 128] * 3, "line 1, column 129: a map has at most 128 columns"),
        (["@.."] + ["..."] * 128, "line 129, column 1: a map has at most 128 rows"),
        (["@..", "..."], "at least 3 rows, not 2"),
        (["...", "...", "..R"], "no start"),
        (["@..", [0, 0, 0], "..."], "line 2: .* is not a string"),
        (7, "layout cannot be 7"),
    ],
)
def test_a_fault_is_named_with_its_place(rows, message):
    with pytest.raises(InputError, match=message):
        parse_layout(rows)


def test_a_fault_in_a_file_names_the_file(tmp_path):
    path = tmp_path / "map.txt"
    path.write_text("@..\n.X.\n...\n")
    with pytest.raises(InputError, match=r"map\.txt, line 2, column 2"):
        gym.make("RCPlus-v0", layout=path)


@pytest.mark.parametrize(("height", "width"), [(3, 3), (3, 128), (128, 3), (128, 128)])
def test_both_seats_cross_maps_of_every_size(height, width):
    letters = np.full((height, width), ".")
    letters[0, 0], letters[-1, -1] = "@", "R"
    settings = {"layout": list(map("".join, letters)), "steps": 200}
    moves = max(height, width) - 1

    env = gym.make("RCPlus-v0", **settings)
    observation, _ = env.reset()
    for _ in range(moves):
        assert observation in env.observation_space
        dx, dy = observation[57:59]
        observation, reward, *_ = env.step({(1, 1): 8, (1, 0): 7, (0, 1): 5}[dx, dy])
    assert reward == 1

    seat = gym.make("RCPlus-Animat-v0", **settings)
    seat.reset()
    wants_resource = np.ones(67, int) + (np.arange(67) == 1)
    for _ in range(400):
        _, _, terminated, _, info = seat.step(wants_resource)
        if terminated:
            break
    assert (info["outcome"], info["position"]) == ("resource", (width - 1, height - 1))
