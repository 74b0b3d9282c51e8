"""Training pools."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from rc_gym import InputError


def layout(nth):
    rows = [list("." * 9) for _ in range(9)]
    rows[nth // 9][nth % 9], rows[8][8] = "@", "R"
    return ["".join(row) for row in rows]


LAYOUTS = [layout(nth) for nth in range(60)]


@pytest.mark.parametrize(("courses", "expected"), [(4, range(4)), ([7, 2**64 - 1], [7, 2**64 - 1])])
def test_resets_and_autoresets_draw_evenly_from_the_courses(courses, expected):
    envs = gym.make_vec("RCPlus-v0", 500, courses=courses, steps=1, autoreset_mode="SameStep")
    envs.reset(seed=0)
    drawn = Counter(envs.course)
    for _ in range(3):
        observations = envs.step(np.zeros(500, int))[0]
        drawn.update(envs.course)
    assert drawn.keys() == set(expected)
    np.testing.assert_allclose(list(drawn.values()), 2000 / len(expected), rtol=0.15)
    plain = gym.make_vec("RCPlus-v0", 500, steps=1)
    assert np.array_equal(plain.reset(options={"course": envs.course})[0], observations)


@pytest.mark.parametrize("env_id", ["RCPlus-v0", "RCPlus-Animat-v0"])
def test_a_course_is_the_index_of_a_map_in_the_pool(env_id):
    env = gym.make(env_id, layout_pool=LAYOUTS, courses=range(10, 50), render_mode="ansi")
    drawn = set()
    for episode in range(400):
        env.reset(seed=episode)
        drawn.add(env.course)
        assert env.render().splitlines()[:9] == LAYOUTS[env.course]
    assert drawn == set(range(10, 50))
    assert env.reset(options={"course": 59})[1]["position"] == (5, 6)
    with pytest.raises(InputError, match=r"no course 60: .* 0 to 59"):
        env.reset(options={"course": 60})


def test_a_state_brings_its_map_and_fits_only_the_same_pool():
    envs = [gym.make("RCPlus-v0", layout_pool=LAYOUTS) for _ in range(2)]
    envs[0].reset(options={"course": 20})
    envs[1].set_state(state := envs[0].get_state())
    assert envs[1].snapshot().trail == ((2, 2),)
    assert np.array_equal(envs[0].reset()[0], envs[1].reset()[0])
    with pytest.raises(InputError, match="these settings"):
        gym.make("RCPlus-v0", layout_pool=LAYOUTS[:30]).set_state(state)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        *(
            ({"courses": bad}, "courses cannot be")
            for bad in (0, [], [-1], 1.5, "12", True, 10**12)
        ),
        ({"layout_pool": []}, "is empty"),
        ({"layout_pool": "maps"}, "a list of maps"),
        ({"layout_pool": [LAYOUTS[0], ["@.R"] + ["..."] * 2]}, r"\[1\] is 3 x 3, but .* 9 x 9"),
        ({"layout_pool": [LAYOUTS[0], ["..."] * 3]}, r"layout_pool\[1\].*no start"),
        ({"layout_pool": LAYOUTS, "courses": 61}, "no course 60"),
        ({"layout_pool": LAYOUTS, "maps": [1]}, "maps=None"),
        ({"layout_pool": LAYOUTS, "layout": LAYOUTS[0]}, "layout=None"),
    ],
)
def test_a_wrong_pool_is_named(keywords, cause):
    with pytest.raises(InputError, match=cause):
        gym.make("RCPlus-v0", **keywords)
