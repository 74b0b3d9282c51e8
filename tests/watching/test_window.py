"""The windows, on a real X server and with real key events."""

import os
import re
import shutil
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pytest
from PIL import ImageGrab

from evolution.agents import load_agent
from rc_gym.task import Task
from rc_gym.watching.replays import Replay

TOOLS = "Xvfb", "xdotool", "xev", "xwininfo"
pytestmark = pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason=f"needs {TOOLS}")

PATIENCE = 120  # seconds, since a cold start compiles the kernels


class Desktop:
    """One program's window, which tells its state in its title."""

    def __init__(self, display):
        self.display = display
        self.environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        self.program = None

    def start(self, *words):
        self.program = subprocess.Popen(
            [sys.executable, *words], env=self.environment, stdout=subprocess.PIPE, text=True
        )
        search = "search", "--all", "--onlyvisible", "--pid", str(self.program.pid)
        self.window = self.until(lambda: self.xdotool(*search))
        self.xdotool("windowfocus", "--sync", self.window)

    def ask(self, *words):
        done = subprocess.run(words, env=self.environment, capture_output=True)
        return done.stdout.decode().strip()

    def xdotool(self, *words):
        return self.ask("xdotool", *words)

    def until(self, look, seconds=PATIENCE):
        deadline = time.monotonic() + seconds
        while not (found := look()):
            assert self.program is None or self.program.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return found

    def press(self, keys, title):
        self.xdotool("key", *keys.split())
        return self.until(lambda: re.search(title, self.xdotool("getwindowname", self.window)), 30)

    def picture(self):
        geometry = self.xdotool("getwindowgeometry", "--shell", self.window).split()
        x, y, width, height = (int(line.partition("=")[2]) for line in geometry[1:5])
        return np.asarray(ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display))

    def leave(self):
        self.xdotool("key", "Escape")
        output, _ = self.program.communicate(timeout=30)
        assert self.program.returncode == 0
        return output


@pytest.fixture
def desktop():
    words = [
        "Xvfb",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        "1280x900x24",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        desktop = Desktop(f":{server.stdout.readline().strip()}")
        yield desktop
        if desktop.program:
            desktop.program.kill()
            desktop.program.communicate()
        server.terminate()


def test_watch_pauses_steps_changes_speed_and_course(desktop):
    desktop.start("-m", "rcplus", "watch", "expert", "bridge-expert", "--speed", "2")
    desktop.press("space r", "course 0, map 1, step 0, 2 steps/s, paused")
    desktop.press("n n p", "course 1, map 1, step 0,")
    desktop.press("Right Right Right", "course 1, map 1, step 3,")

    agents = [load_agent("expert"), load_agent("bridge-expert")]
    frame = list(Replay(agents, Task(), None, None, False).moments(1))[3].frame
    desktop.until(lambda: np.array_equal(desktop.picture()[: len(frame)], frame), 30)

    desktop.press("Up Up Up Up Up Down", "step 3, 32 steps/s, paused")
    time.sleep(0.8)
    desktop.press("Up Up", "step 3, 128 steps/s, paused")
    desktop.press("space", r"course (?![01],).*steps/s$")
    assert desktop.leave() == ""


def test_the_first_window_to_appear_is_the_one_that_stays(desktop):
    words = "xev", "-root", "-event", "substructure"
    log = subprocess.Popen(words, env=desktop.environment, stdout=subprocess.PIPE, text=True)
    desktop.until(lambda: "SubstructureNotify" in desktop.ask("xwininfo", "-root", "-events"))
    desktop.start("-m", "rcplus", "play")
    desktop.press("s", "step 1$")
    log.terminate()
    assert log.communicate()[0].count("MapNotify") == 1


BUSY_AFTER_A_KEY = """
import time, numpy
from render.window import Window
window, frame = Window(), numpy.zeros((99, 99, 3), "uint8")
window.show(frame, "")
window.key()
print("ready", flush=True)
keys = [window.key()]
print("busy", flush=True)
time.sleep(1.5)
keys += iter(lambda: window.key(time.monotonic() + 0.2), None)
print("awake", flush=True)
while (key := window.key()) != "escape":
    keys.append(key)
    window.show(frame, f"{len(keys)} keys")
print(*keys)
"""


def test_only_a_held_key_repeats_when_the_program_is_busy(desktop):
    desktop.start("-c", BUSY_AFTER_A_KEY)
    said = desktop.program.stdout
    desktop.xdotool("key", "a")
    assert "ready\n" in said
    desktop.xdotool("keydown", "n")
    assert "busy\n" in said
    desktop.xdotool("keyup", "n")
    assert "awake\n" in said
    desktop.xdotool("keydown", "p")
    desktop.until(lambda: re.match(r"\d\d+ keys", desktop.xdotool("getwindowname", desktop.window)))
    desktop.xdotool("keyup", "p")
    first, *others = desktop.leave().splitlines()[-1].split()
    assert (first, set(others)) == ("n", {"p"})


def test_play_builds_a_bridge_and_then_drowns(desktop, tmp_path):
    (tmp_path / "map.txt").write_text("@.W.\n.SWR\n..W.\n")
    desktop.start("-m", "rcplus", "play", "--layout", str(tmp_path / "map.txt"))
    desktop.press("c Right d", "step 3 Reached the resource")
    desktop.press("Left space", "step 0$")
    desktop.press("Right Right", "step 2 Drowned")
    assert desktop.leave() == "course 0: 1 completed\ncourse 1: 0 completed\n"


def test_play_goes_on_to_the_next_map_and_restarts(desktop):
    env = gym.make("RCPlus-v0", traps=0).unwrapped
    env.reset(options={"course": 4})
    rise = env.snapshot().position[1] - env.snapshot().cells[:, -1].argmax()
    keys = ["e" if rise > 0 else "c"] * abs(rise) + ["d"] * (19 - abs(rise))
    desktop.start("-m", "rcplus", "play", "--traps", "0", "--first-course", "3")
    desktop.press(" ".join(["n", *keys]), "course 4, map 1, step 19 Reached")
    desktop.press("Return s", "course 4, map 2, step 1$")
    desktop.press("r", "course 4, map 1, step 0$")
    assert desktop.leave() == ""


def test_the_human_mode_shows_the_frame_and_follows_a_resize(desktop):
    program = "import gymnasium; e = gymnasium.make('rc_gym:RCPlus-v0', render_mode='human')\n"
    desktop.start("-c", program + "e.reset(seed=0)\nwhile True: e.reset(seed=1)")
    env = gym.make("RCPlus-v0", render_mode="rgb_array")
    env.reset(seed=1)
    frame = env.render()
    desktop.until(lambda: np.array_equal(desktop.picture(), frame), 30)

    desktop.xdotool("windowsize", "--sync", desktop.window, "256", "320")
    half = frame.reshape(320, 2, 256, 2, 3).mean(axis=(1, 3))
    desktop.until(lambda: np.abs(desktop.picture() - half).mean() < 2, 30)


def test_holding_space_acts_once(desktop):
    desktop.start("-c", BUSY_AFTER_A_KEY)
    desktop.xdotool("key", "a", "n")
    assert "awake\n" in desktop.program.stdout
    desktop.xdotool("keydown", "space", "sleep", "0.8", "keyup", "space", "key", "space")
    assert desktop.leave().splitlines()[-1].split() == ["n", "space", "space"]
