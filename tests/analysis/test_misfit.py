from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_studies import made_up_row

from evolution.analysis import statistics, tables
from evolution.analysis.groups import Group, gather
from evolution.config import PUBLISHED_STRATEGIES
from evolution.study.reading import read_study
from evolution.study.store.run_settings import RunSettings

CONFIRMATION = Path(__file__).parents[2] / "docs/findings/study/summary.csv"
PUBLISHED = np.add.reduceat(tables.published_counts().to_numpy(), [0, 2, 3, 4]).T / 100


def summary(highest_maps, **cells):
    rows = [made_up_row("any", index, each, **cells) for index, each in enumerate(highest_maps)]
    return pd.DataFrame(rows).astype({f"achieved_{number}": float for number in range(1, 6)})


def as_published(strategy):
    return summary(np.repeat(range(6), tables.published_counts()[strategy]))


def test_the_misfit_is_the_mean_difference_over_maps_2_to_4():
    # 75, 50 and 25% against the published 54, 37 and 34%.
    row = tables.misfit({"oldest": summary([0, 2, 3, 5])}, draws=99)
    assert row["misfit"] == pytest.approx((21 + 13 + 9) / 3)


def test_the_published_table_fits_itself_and_a_second_sample_would_miss_it_by_chance():
    row = tables.misfit({name: as_published(name) for name in PUBLISHED_STRATEGIES}, draws=9999)
    assert (row["misfit"], row["misfit_low"], row["p"]) == (0, 0, 1)
    assert row["by_chance"] == pytest.approx(5.5, abs=0.1)


def test_the_committed_study_has_the_misfit_that_the_readme_states():
    table = tables.misfit_table(gather(read_study(CONFIRMATION))[0], draws=999)
    five = table.set_index("strategy").loc["all five"]
    assert five["p"] < 0.01
    assert f"by {five['misfit']:.0f} points" in (CONFIRMATION.parents[3] / "README.md").read_text()


def test_a_run_may_stop_at_map_4_but_one_cut_short_below_it_gives_no_test():
    whole = tables.misfit({"random": summary([1, 4, 4])}, draws=99)
    stopped = pd.concat([summary([1]), summary([4, 4], tournaments=1000)])
    assert tables.misfit({"random": stopped}, draws=99) == whole
    short = tables.misfit({"random": summary([1, 4, 4], tournaments=1000)}, draws=99)
    assert (short["misfit"], short["cut_short"]) == (whole["misfit"], 1)
    assert np.isnan(short["p"])


def test_what_comes_after_the_published_length_does_not_count():
    long = summary([5], tournaments=6_000_000)  # achieves map 3 at 1,800,000
    assert tables.misfit({"random": long}, 99) == tables.misfit({"random": summary([3])}, 99)


def test_sets_of_five_come_from_the_settings_and_not_the_names():
    def group(name, strategy, **settings):
        rows = as_published("random" if strategy == "none" else strategy)
        return Group(name, None, RunSettings(strategy=strategy, **settings), rows)

    groups = [
        group(f"{passes}{letter}", strategy, passes=passes, seed=ord(letter))
        for passes in (1, 2)
        for letter, strategy in zip("abcde", PUBLISHED_STRATEGIES, strict=True)
    ]
    groups += [group("oldest", "none"), group("alone", "oldest", passes=3)]

    def fives(members):
        table = tables.misfit_table(members, draws=9)
        assert "oldest" not in set(table["condition"])
        assert not table["misfit"].any()
        return table["condition"][table["strategy"] == "all five"].tolist()

    assert fives(groups) == ["1a, 1b, 1c, 1d, 1e", "2a, 2b, 2c, 2d, 2e"]
    assert fives(groups[1:6]) == fives(groups[:4]) == []
    ruled = [
        group(f"own-{strategy}", strategy, lesson_rule=strategy, lesson_rule_digest="12ab")
        for strategy in PUBLISHED_STRATEGIES
    ]
    assert fives(groups[:5] + ruled) == ["1a, 1b, 1c, 1d, 1e", ", ".join(g.name for g in ruled)]


def simulated_fits(ours, theirs, populations, studies=400):
    random = np.random.default_rng(0)
    for seed in range(studies):
        counts = random.multinomial(populations, ours), random.multinomial(100, theirs)
        yield statistics.fit(*counts, draws=199, seed=seed)


@pytest.mark.parametrize(("strategies", "populations"), [(1, 10), (1, 100), (5, 20), (5, 1000)])
def test_the_test_of_fit_rejects_the_true_model_one_time_in_twenty(strategies, populations):
    fits = simulated_fits(PUBLISHED[:strategies], PUBLISHED[:strategies], populations)
    assert 0.02 < np.mean([fit.p <= 0.05 for fit in fits]) < 0.08


@pytest.mark.parametrize("stuck", [0, 0.3, 1])
def test_the_interval_covers_the_true_misfit(stuck):
    ours = stuck * np.array([1, 0, 0, 0]) + (1 - stuck) * PUBLISHED
    truth = stuck * 100 * (PUBLISHED @ [0, 1, 2, 3]).mean() / 3
    intervals = [fit.misfit for fit in simulated_fits(ours, PUBLISHED, 20)]
    assert np.mean([each.low <= truth <= each.high for each in intervals]) >= 0.95
    assert np.mean([each.high - each.low for each in intervals]) < 25
