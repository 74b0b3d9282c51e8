"""The report on conditions whose model, task or end is not the published one."""

import pandas as pd
import pytest
from made_up_studies import write_study

from evolution import gather, read_study, tables, write_report
from evolution.analysis.curves import run_figure
from evolution.analysis.figures import outcomes, sweeps
from evolution.analysis.style import label, looks_of
from evolution.study.store.run_settings import Condition

pytestmark = pytest.mark.filterwarnings("error")

MEADOW, FORD = "@...\n.T..\n...R\n", "@SW.\n..W.\n..WR\n"
SHARED = {"populations": 6, "tournaments": 10_000, "variety": False}


def study_of(folder, **conditions):
    return write_study(folder, {name: Condition(**SHARED | it) for name, it in conditions.items()})


def groups_of(folder, **conditions):
    return gather(read_study(study_of(folder, **conditions)))[0]


def rule(kind, name, digest):
    return {kind: name, f"{kind}_digest": digest}


@pytest.mark.parametrize(
    ("option", "changes", "values"),
    [
        ("hidden", [{"hidden": 8}, {}, {"hidden": 2}], [2, 4, 8]),
        ("hidden", [{}, {"hidden": 8, "mutation_rate": 1 / 308}], [4, 8]),
        ("size", [{}, {"size": 32}, {"size": 64}], [20, 32, 64]),
        ("seasons", [{"seasons": [{}, {"traps": 0}]}, {}], ["usual traps=0", "none"]),
        ("layouts", [{}, {"layouts": [FORD]}], ["none", "map-64fea128"]),
        (
            "lesson_rule",
            [{}, rule("lesson_rule", "=z", "ab"), rule("lesson_rule", "z", "cd")],
            ["built-in", "z", "z cd"],
        ),
        (
            "teacher_rule",
            [{"strategy": "custom"} | rule("teacher_rule", it, it * 2) for it in "ba"],
            ["b", "a"],
        ),
    ],
)
def test_any_setting_can_be_swept(tmp_path, option, changes, values):
    found = sweeps.find_sweeps(groups_of(tmp_path, **dict(zip("abc", changes, strict=False))))
    assert [(name, len(series)) for name, series in found.items()] == [(option, 1)]
    assert sweeps.sweep_table(option, found[option])["value"].tolist() == values
    figure = sweeps.sweep_figure(option, found[option])
    ticks = figure.axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == list(map(str, values))


def test_long_values_are_spelled_out_below_the_figure(tmp_path):
    groups = groups_of(tmp_path, a={}, b={"seasons": [{"raft_parts": False}, {}]})
    figure = sweeps.sweep_figure(*sweeps.find_sweeps(groups).popitem())
    assert [tick.get_text() for tick in figure.axes[0].get_xticklabels()] == ["A", "B"]
    assert figure.get_supxlabel() == "seasons\nA: none\nB: raft_parts=false usual"


def test_a_rule_under_two_names_is_no_sweep(tmp_path):
    twice = {name: rule("lesson_rule", name, "ab") for name in "ab"}
    assert not sweeps.find_sweeps(groups_of(tmp_path, **twice))


def test_a_series_has_one_colour_and_the_name_of_what_sets_it_apart(tmp_path):
    conditions = {
        f"{strategy}{passes}": {"strategy": strategy, "passes": passes, "populations": 1}
        for strategy in ("oldest", "fittest")
        for passes in (1, 2, 3)
    }
    groups = groups_of(tmp_path, **conditions, other={"strategy": "none"})
    figure = sweeps.sweep_figure(*sweeps.find_sweeps(groups).popitem())
    looks = looks_of(["oldest", "fittest"])
    assert [text.get_text() for text in figure.legends[0].texts] == list(looks)
    assert [line.get_color() for line in figure.axes[0].lines] == [
        it.colour for it in looks.values()
    ]

    everywhere = [group.look for group in sweeps.coloured_by_series(groups)]
    assert [it.colour for it in everywhere[:6:3]] == [it.colour for it in looks.values()]
    assert len({it.colour for it in everywhere}) == 3 and len(set(everywhere)) == 7


def test_titles_break_between_words_and_get_the_room_for_that(tmp_path):
    assert label("best-parent+imitation_probability=0.25", 15).split() == [
        "best-parent",
        "+imitation_probability=",
        "0.25",
    ]
    groups = groups_of(tmp_path, **{f"imitation_probability={n}": {} for n in range(5)})
    figure = outcomes.achievement_figure(groups, tables.achievement_table(groups))
    assert figure.axes[0].get_gridspec().ncols == 3


@pytest.mark.parametrize(
    ("settings", "control"),
    [
        ({"strategy": "none"}, "none"),
        ({"strategy": "sham"}, "sham"),
        ({"imitation_probability": 0}, "noise-only"),
        ({"learning_rate": 0}, "noise-only"),
        ({"transcription_errors": 0}, "imitation-only"),
        ({"imitation_probability": 0, "transcription_errors": 0}, "none"),
    ],
)
def test_a_control_is_known_by_its_settings(tmp_path, settings, control):
    groups = groups_of(tmp_path, a=settings, b={})
    assert [(g.strategy, g.is_control) for g in groups] == [(control, True), ("best-parent", False)]
    assert groups[0].look == looks_of([control])[control]
    assert set(tables.achievement_table(groups).dropna()["condition"]) == {"b"}


@pytest.mark.parametrize(
    ("settings", "published"),
    [
        ({"size": 32}, False),
        ({"traps": 0}, False),
        ({"layouts": [FORD] * 5}, False),
        ({"seasons": [{}, {"raft_parts": False}]}, False),
        ({"put_down": "water", "hidden": 8}, True),
    ],
)
def test_published_numbers_stand_only_beside_the_published_task(tmp_path, settings, published):
    groups = groups_of(tmp_path, a=settings)
    assert tables.achievement_table(groups)["published"].notna().any() == published
    assert len(tables.misfit_table(groups, draws=9)) == published


def test_maps_that_were_not_run_are_neither_shown_nor_tested(tmp_path):
    study = study_of(
        tmp_path, whole={}, stopped={"stop_at_map": 3}, short={"layouts": [MEADOW, FORD]}
    )
    page = write_report(study).page

    def table(name):
        return pd.read_csv(page.parent / f"{name}.csv")

    for name in "achieved", "highest", "timing", "kaplan-meier", "success":
        last = table(name).groupby("condition")["map"].max().to_dict()
        assert last == {"whole": 5, "stopped": 3, "short": 2}
    assert table("conditions")["achieved_map_5"].count() == 1
    assert table("misfit")["condition"].tolist() == ["whole"]
    highest = table("highest").set_index(["condition", "map"])
    assert (
        highest.loc[("stopped", 3), "published"]
        == tables.published_counts()["best-parent"][3:].sum() / 100
    )
    assert table("pairs")[["first", "second", "difference"]].to_numpy().tolist() == [
        ["whole", "stopped", 0]
    ]
    assert table("tests")["chi_square"][:3].tolist() == [0, 0, 0]
    assert table("sweep-layouts")["map_2"].nunique() == 1
    text = page.read_text(encoding="utf-8")
    assert "different lengths" not in text and "not the published one</b> in short" in text

    groups = gather(read_study(study))[0]
    assert tables.rate_pairs(tables.highest_counts(groups)).empty
    assert tables.timing_pairs(groups).empty


def test_a_bare_summary_shows_where_its_populations_stopped(tmp_path):
    study = study_of(tmp_path, whole={}, stopped={"stop_at_map": 3})
    groups = gather(read_study(study / "summary.csv"))[0]
    assert [(g.last_map, g.lengths) for g in groups] == [(5, {10_000}), (3, {10_000})]


def test_a_runs_plot_shows_its_seasons(tmp_path):
    seasons = {"seasons": [{}, {"traps": 0}], "season_length": 4000, "populations": 1}
    figure = run_figure(*groups_of(tmp_path, a=seasons))
    spans = figure.axes[0].patches
    assert [(it.get_x(), it.get_width()) for it in spans] == [(0, 4000), (4000, 4000), (8000, 2000)]
    assert spans[0].get_facecolor() == spans[2].get_facecolor() != spans[1].get_facecolor()
    assert figure.legends[0].texts[-1].get_text() == "season: traps=0"
