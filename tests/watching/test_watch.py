"""The env's pictures, replays and `rcplus watch`, all with no display."""

import base64
import os
import subprocess
import sys
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pygame
import pytest
from animats import BRIDGE_BUILDER, FORAGER, RAFT_BUILDER
from PIL import Image, ImageSequence
from rcplus import watch as command

from evolution import Animat
from evolution.agents import load_agent
from rc_gym.agent import Agent
from rc_gym.errors import InputError
from rc_gym.pictures.scenes import scene_of
from rc_gym.playing import action_for
from rc_gym.task import Task
from rc_gym.watching.replays import Replay
from rc_gym.watching.viewing import watch
from render import Mood, Panel, Thing


@pytest.fixture(autouse=True)
def empty_folder_and_no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def drawn(monkeypatch):
    """Every scene that gets drawn."""
    scenes, draw = [], Panel.draw
    monkeypatch.setattr(Panel, "draw", lambda *args: scenes.append(args[1]) or draw(*args))
    return scenes


def replay(agents, maps=None, skip_idling=False):
    moments = Replay(agents, Task(), maps, None, skip_idling).moments(3)
    return [moment.caption for moment in moments]


def after_keys(row, keys):
    env = gym.make("RCPlus-v0", layout=[row, "." * len(row), "." * len(row)]).unwrapped
    env.reset()
    for key in keys:
        env.step(action_for(key, env.snapshot()))
    return scene_of(env.snapshot())


@pytest.mark.parametrize(
    ("row", "keys", "things", "carried", "caption"),
    [
        ("@SAWR", "ddd", Thing.BRIDGE, Thing.A, ""),
        ("@SABW", "dddd", Thing.WATER | Thing.RAFT, Thing.STONE, "Built a raft"),
        ("@SA.", "ddd12s", Thing.STONE | Thing.A, 0, ""),
        ("@S.", "dwd", 0, Thing.STONE, ""),
        ("@W.", "d", Thing.WATER, 0, "Drowned"),
        ("@T.", "d", Thing.TRAP, 0, "Caught in a trap"),
        ("@.R", "ce", Thing.RESOURCE, 0, "Reached the resource"),
    ],
)
def test_keys_act_and_the_scene_tells_what_happened(row, keys, things, carried, caption):
    scene = after_keys(row, keys)
    assert scene.layers[scene.position[::-1]] == things
    assert (scene.carried, scene.caption, scene.step) == (carried, caption, len(keys))


def test_record_video(tmp_path):
    from moviepy import VideoFileClip

    env = gym.make("RCPlus-v0", render_mode="rgb_array", layout=["@..R", "....", "...."])
    env = gym.wrappers.RecordVideo(env, "videos")
    env.reset()
    for _ in range(3):
        env.step(7)
    last = env.render()
    env.close()
    with VideoFileClip(next(tmp_path.glob("videos/*.mp4"))) as clip:
        assert np.abs(clip.get_frame(0.35).astype(int) - last).mean() < 3


def test_the_human_mode_warns_if_nobody_can_see_it():
    env = gym.make("RCPlus-v0", render_mode="human")
    with pytest.warns(UserWarning, match="no display"):
        env.reset()
    env.close()


def test_closing_the_human_window_lets_the_episode_go_on(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = gym.make("RCPlus-v0", render_mode="human")
    env.reset(seed=0)
    env.step(0)
    assert pygame.display.get_surface() is not None
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    for _ in range(2):
        env.step(0)
    assert not pygame.display.get_init()


def test_two_agents_get_the_same_layouts_and_the_loser_is_dimmed(drawn):
    replay([Animat(FORAGER), Animat(RAFT_BUILDER)], maps=[1, 2, 5], skip_idling=True)
    left, right = drawn[::2], drawn[1::2]
    starts = [pair for pair in zip(left, right, strict=True) if pair[0].step == 0]
    assert len(starts) == 2
    for one, other in starts:
        assert np.array_equal(one.layers, other.layers) and one.position == other.position
    assert left[-1].dimmed and not right[-1].dimmed
    assert left[-1].badges == [("1", Mood.GLAD), ("2", Mood.TIRED), ("5", None)]
    assert right[-1].badges == [("1", Mood.GLAD), ("2", Mood.GLAD), ("5", Mood.GLAD)]


def test_an_animat_shows_what_draws_it_now(drawn):
    replay([Animat(BRIDGE_BUILDER)], maps=[2])
    for scene in drawn[:-1]:
        assert (Thing.WATER in scene.heat.repels) == (not scene.carried)
        assert (Thing.STONE in scene.heat.attracts) == (not scene.carried)
    assert any(scene.carried for scene in drawn) and (drawn[-1].layers == Thing.BRIDGE).any()


def test_a_gif_skips_the_idling_that_a_window_shows(drawn):
    assert len(replay([Animat(FORAGER)], maps=[2])) == 101
    assert len(replay([Animat(FORAGER)], maps=[2], skip_idling=True)) == 10
    assert (drawn[-1].step, drawn[-1].caption) == (100, "Stuck until time ran out")


def test_a_move_from_the_animats_seat_is_one_frame(drawn):
    animat = Animat(RAFT_BUILDER)

    class Seated(Agent):
        name, env_id = "seated", "RCPlus-Animat-v0"

        def policy(self, task, seed):
            return lambda inputs: animat.outputs(inputs) + 1

    replay([animat, Seated()], maps=[5])
    own, seated = ([(s.step, s.position, s.carried) for s in drawn[n::2]] for n in (0, 1))
    assert own == seated and drawn[-1].caption == "Built a raft"


def test_the_command_films_a_run_beside_an_expert_on_a_users_layout(tmp_path, capsys):
    (tmp_path / "run").mkdir()
    Animat(FORAGER).save("run/champion.json")
    (tmp_path / "map.txt").write_bytes(b"\xef\xbb\xbf@...r\r\n.....\r\n..t..\r\n\r\n")
    command.main(["run", "--layout", "map.txt", "expert", "--out", "new/a.gif", "--speed", "5"])
    with Image.open("new/a.gif") as gif:
        durations = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
        assert gif.width == 1024
    assert durations == [600, 200, 200, 200, 2400]
    assert capsys.readouterr().out == "Wrote new/a.gif\n"
    assert load_agent("run").name == "run"


def test_a_studys_champion_is_named_with_its_condition(tmp_path):
    (tmp_path / "oldest" / "0003").mkdir(parents=True)
    Animat(FORAGER).save("oldest/0003/champion.json")
    assert load_agent("oldest/0003").name == "oldest-0003"


def test_a_gif_replaces_only_its_own_kind(tmp_path):
    agent, layout, out = load_agent("expert"), ["@R.", "...", "..."], tmp_path / "a.gif"
    for courses in 1, 3:
        watch(agent, out, layout=layout, courses=courses)
        with Image.open(out) as gif:
            assert gif.n_frames == 2 * courses
    Image.new("P", (4, 4)).save(out)
    before = out.read_bytes()
    with pytest.raises(InputError, match="holds other work"):
        watch(agent, out, layout=layout)
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("nobody", "nobody: no such file or folder"),
        (".", "holds no champion.json"),
        ("expert expert expert", "one agent or two"),
        ("--out a.mp4", "must end in .gif"),
        ("--maps 6 --out a.gif", "maps cannot be"),
        ("--maps 1 --layout map.txt", "not allowed with"),
        ("--speed 0", "speed cannot be"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(words, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        command.main(words.split())
    assert not list(tmp_path.iterdir())


def rcplus(*words):
    done = subprocess.run([sys.executable, "-m", "rcplus", *words], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_one_line_and_no_banner(monkeypatch):
    monkeypatch.delenv("PYGAME_HIDE_SUPPORT_PROMPT", raising=False)
    advice = "use --out FILE.gif to write a GIF"
    assert rcplus("watch") == (
        2,
        "",
        f"rcplus: there is no display to open a window on; {advice}\n",
    )


def test_a_foreign_render_module_is_named_and_not_run(tmp_path):
    (tmp_path / "render.py").write_text("print('it ran')")
    status, output, error = rcplus("watch", "--out", "a.gif")
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert f"{tmp_path}{os.sep}render.py: hides" in error


def test_in_a_notebook_the_gif_goes_to_the_cell(monkeypatch, tmp_path):
    outputs, shell = [], SimpleNamespace(kernel=object())
    display = SimpleNamespace(display=lambda output, raw: outputs.append(output["text/html"]))
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    for out in None, "a.gif":
        watch(load_agent("expert"), out, maps=[1])
    (html,) = outputs
    assert base64.b64encode((tmp_path / "a.gif").read_bytes()).decode() in html
