"""The benchmark runs and reports. Nothing here depends on how fast anything is."""

import sys

import numpy as np
import pytest

from evolution.benchmark import GROUPS, Timing, benchmark
from rc_gym.errors import InputError

QUICK = {"rounds": 1, "effort": 0.002}


# The three left out take half a minute each even at their smallest.
@pytest.mark.parametrize("group", sorted(GROUPS.keys() - {"start-up", "training", "report"}))
def test_each_group_times_something(group):
    timings = [timing for _, timing in benchmark([group], **QUICK)]
    assert timings
    assert all(timing.seconds > 0 and timing.what in str(timing) for timing in timings)


def test_a_yardstick_gets_the_population_and_its_time_is_read(tmp_path):
    np.zeros((100, 2, 308), "<f4").tofile(tmp_path / "oldest.still.f32")
    yardstick = tmp_path / "yardstick"
    yardstick.write_text(
        f"#!{sys.executable}\nimport os\n"
        "print(f\"each: {os.environ['STRAT']}{os.path.getsize(os.environ['LOAD'])}.0 us\")"
    )
    yardstick.chmod(0o755)
    _, first = next(benchmark(["tournaments"], yardstick=yardstick, populations=tmp_path, **QUICK))
    assert (first.what, first.baseline_seconds) == ("oldest.still", pytest.approx(3.2464))


def test_a_ratio_is_shown_the_natural_way_round():
    assert "0.50 of C (2 µs)" in str(Timing("x", 1e-6, "step", "C", 2e-6))
    assert "40.0 times as fast as C (2 ms)" in str(Timing("x", 5e-5, "step", "C", 2e-3))


def test_bad_input_is_named(tmp_path):
    with pytest.raises(InputError, match="no group 'env'"):
        next(benchmark(["env"]))
    (tmp_path / "none.short.f32").write_bytes(b"1234")
    with pytest.raises(InputError, match=r"none\.short\.f32: not float32"):
        next(benchmark(["tournaments"], populations=tmp_path))
