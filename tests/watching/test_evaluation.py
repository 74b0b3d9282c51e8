import csv

import gymnasium as gym
import numpy as np
import pytest
from animats import BRIDGE_BUILDER
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rcplus import evaluate as command
from rcplus import watch as watch_command
from scipy.stats import binomtest

from evolution import Animat
from evolution.agents import load_agent
from rc_gym import task_of
from rc_gym.errors import InputError
from rc_gym.evaluation import Evaluation, evaluate
from rc_gym.heat_maps import heat_maps
from rc_gym.kernels.world.rules import LOST_TRAP, WON_RAFT
from rc_gym.task import Task
from rc_gym.watching.viewing import watch
from render import Panel, Scene


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_maps_completed_is_the_return_of_the_same_course_in_the_env():
    animat, env, returns = Animat(BRIDGE_BUILDER), gym.make("RCPlus-v0", observation="grid"), []
    for course in range(50, 70):
        observation, _ = env.reset(options={"course": course})
        over = False
        while not over:
            observation, _, over, _, info = env.step(animat.act(observation))
        returns.append(info["maps_completed"])
    assert evaluate(animat, 20, first_course=50).maps_completed.tolist() == returns
    assert len(set(returns)) > 1


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(1, 5000), st.lists(st.floats(0, 1), min_size=3, max_size=3))
def test_intervals_are_scipys(courses, shares):
    wins = [0, courses, *(round(share * courses) for share in shares)]
    outcomes = np.where(np.arange(courses)[:, None] < wins, WON_RAFT, LOST_TRAP)
    evaluation = Evaluation("", Task(), 0, outcomes, outcomes, np.zeros((5, 20, 20)))
    expected = [binomtest(won, courses).proportion_ci(method="wilson") for won in wins]
    assert evaluation.intervals == pytest.approx(np.array(expected), abs=1e-12)
    assert evaluation.endings["raft"].tolist() == wins
    assert not evaluation.maps_completed.any()


def test_a_random_agent_is_judged_alike_twice():
    first, second = (evaluate(load_agent("random"), 50) for _ in range(2))
    assert first.table() == second.table()
    assert (sum(first.endings.values()) == 50).all()
    assert first.endings["trap"].all()


def test_the_heat_maps_show_the_visits():
    evaluation = evaluate(load_agent("expert"), 30)
    images = [image for axes in heat_maps(evaluation).axes for image in axes.images]
    shown = np.array([image.get_array() for image in images])
    assert shown == pytest.approx(evaluation.visits / 30, abs=1e-3)
    assert evaluation.visits[4, :, 14].sum() == 30 and not evaluation.visits[4, :, 15:].any()


def test_the_command_prints_and_saves_the_same_figures(tmp_path, capsys):
    Animat(BRIDGE_BUILDER, task=Task(stones=0)).save("my $_$ animat.json")
    command.main(["my $_$ animat.json", "--courses", "40", "--traps", "0"])
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    with (tmp_path / "evaluations/my-_-animat.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [line[1] for line in lines[1:6]] == ["100.00%"] + ["0.00%"] * 4
    assert [row["success"] for row in rows] == ["1.0"] + ["0.0"] * 4
    assert [row["timeout"] for row in rows] == ["0"] + ["40"] * 4
    with Image.open("evaluations/my-_-animat.png") as picture:
        assert picture.width > 1000


def test_saving_replaces_only_its_own_files(tmp_path):
    evaluation = evaluate(load_agent("expert"), 1)
    evaluation.save(tmp_path)
    picture, figures = evaluation.save(tmp_path)
    picture.unlink()
    figures.write_text("my own table")
    with pytest.raises(InputError, match="holds other work"):
        evaluation.save(tmp_path)
    assert list(tmp_path.iterdir()) == [figures] and figures.read_text() == "my own table"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--courses 0", "courses cannot be"),
        ("--courses 1000001", "courses cannot be"),
        ("--first-course -1", "first_course cannot be"),
        ("--env CartPole-v1", "env cannot be"),
        ("--out heat.png", "is a folder"),
    ],
)
def test_bad_input_is_named(words, cause):
    with pytest.raises(InputError, match=cause):
        command.main(["expert", *words.split()])


@pytest.mark.parametrize("call", [evaluate, watch])
def test_a_name_in_place_of_an_agent_points_to_the_loader(call):
    with pytest.raises(InputError, match=r"cannot be 'expert'.*load_agent"):
        call("expert")


@pytest.mark.parametrize("agent", ["expert", "raft"])
@pytest.mark.parametrize(
    ("words", "maps", "shape"),
    [
        ("--size 7 --traps 1 --stones 2 --river-step 0", 5, (7, 7)),
        ("--size 40 --river-step 3", 5, (40, 40)),
        ("--layouts a.txt", 1, (3, 5)),
        ("--layouts a.txt b.txt a.txt", 3, (3, 5)),
    ],
)
def test_other_worlds_are_evaluated_and_watched(agent, words, maps, shape, tmp_path):
    (tmp_path / "a.txt").write_text("@...R\n.....\n.....")
    (tmp_path / "b.txt").write_text("@A.WR\n.B.W.\n...W.")
    command.main([agent, "--courses", "3", *words.split()])
    with (tmp_path / f"evaluations/{agent}.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == maps
    assert agent != "expert" or {row["success"] for row in rows} == {"1.0"}
    watch_command.main([agent, "--maps", str(maps), "--out", "a.gif", *words.split()])
    with Image.open("a.gif") as gif:
        assert gif.size[::-1] == Panel(shape).draw(Scene(np.zeros(shape, "u1"), (0, 0))).shape[:2]


def test_the_heat_maps_outline_the_water_of_own_maps():
    task = Task(layouts=["@.R\n...\n...", "@.R\n..W\n..."])
    dry, wet = (a for a in evaluate(load_agent("expert"), 1, task).heat_maps().axes if a.images)
    assert not dry.collections[0].get_segments()
    corners = {tuple(end) for edge in wet.collections[0].get_segments() for end in edge}
    assert corners == {(1.5, 0.5), (2.5, 0.5), (1.5, 1.5), (2.5, 1.5)}


def test_a_flag_of_random_maps_is_refused_on_own_ones():
    Animat(BRIDGE_BUILDER, task=Task(layouts=["@.R\n...\n..."])).save("own.json")
    with pytest.raises(InputError, match="--traps shapes random maps"):
        command.main(["own.json", "--traps", "3"])


def test_an_id_gives_the_task_and_other_flags_change_it(capsys):
    animat = Animat(BRIDGE_BUILDER, task=Task(layouts=["@.R\n...\n..."]))
    animat.save("own.json")
    command.main(["own.json", "--env", "RC-v0", "--traps", "3", "--courses", "20"])
    expected = evaluate(animat, 20, task_of("RC-v0").replace(traps=3))
    assert capsys.readouterr().out.startswith(expected.table())


def test_an_evaluation_shows_as_its_table_and_its_figure_as_a_picture():
    evaluation = evaluate(load_agent("expert"), 3)
    assert repr(evaluation) == f"Evaluation of expert\n{evaluation.table()}"
    assert evaluation.heat_maps()._repr_png_().startswith(b"\x89PNG")
