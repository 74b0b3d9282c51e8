import io

import numpy as np
import pytest
from made_up_studies import write_study

from evolution.analysis import tables
from evolution.analysis.figures import culture, sweeps, variety
from evolution.analysis.groups import gather
from evolution.analysis.style import key, legend, looks_of, panels, styled
from evolution.study.reading import read_study
from evolution.study.store.run_settings import Condition


def groups_of(folder, **conditions):
    shared = {"populations": 6, "tournaments": 10_000}
    write_study(folder, {name: Condition(**shared | own) for name, own in conditions.items()})
    return gather(read_study(folder))[0]


def test_a_strategy_keeps_its_look_and_twelve_conditions_all_differ():
    names = ["mix", "none", "fittest", *"abcdefghi"]
    looks = looks_of(names)
    assert looks["fittest"] == looks_of(["fittest"])["fittest"]
    assert len({look.colour for look in looks.values()}) == 12


def test_a_name_is_drawn_as_it_is_typed():
    name, file = r"$\frac{a$<b>", io.StringIO()
    with styled():
        figure, _ = panels(1)
        legend(figure, {name: key()})
        figure.savefig(file, format="svg")
    assert r"$\frac{a$&lt;b&gt;" in file.getvalue()


def test_times_leave_out_those_that_never_arrive_but_the_median_does_not(tmp_path):
    table = tables.timing_table(groups_of(tmp_path, a={})).set_index("map")
    assert table["count"].tolist() == [5, 4, 3, 2, 1]
    assert table.loc[3, ["earliest", "mean", "median"]].tolist() == [3003, 3004, 3005]
    assert np.isnan(table.loc[4, "median"])


def test_phenotypes_are_set_against_genotypes(tmp_path):
    groups = groups_of(tmp_path, a={})
    (row,) = culture.success_table(culture.achievers(groups)).query("map == 5").to_dict("records")
    assert (row["populations"], row["phenotypes_by_raft"], row["difference"]) == (1, 0.4, 0.2)
    bridge, raft = (panel.lines[0].get_xydata() for panel in culture.skill_figure(groups).axes)
    assert bridge[4:] == pytest.approx(np.array([[0.2, 0.4], [0, 0]]))
    assert raft[4:] == pytest.approx(np.array([[0, 0], [0.2, 0.4]]))


def test_a_sweep_joins_conditions_that_differ_in_one_option(tmp_path):
    groups = groups_of(
        tmp_path,
        high={"passes": 3},
        low={"passes": 1},
        control={"strategy": "none"},
        other={"passes": 2, "loss": "sum"},
    )
    ((option, (series,)),) = sweeps.find_sweeps(groups).items()
    assert (option, [group.name for group in series]) == ("passes", ["low", "high"])


def test_a_mean_follows_thinned_and_shorter_histories_as_far_as_they_go(tmp_path):
    groups_of(tmp_path, a={"populations": 2})
    for index, times in enumerate([range(500, 10_001, 500), range(1000, 5001, 2000)]):
        lines = "".join(f"{time},1,{index + time / 10_000}\n" for time in times)
        text = "tournament,best_fitness,mean_fitness\n" + lines
        (tmp_path / f"a/000{index}/history.csv").write_text(text)
    means = gather(read_study(tmp_path))[0][0].aligned("mean_fitness").mean(axis=1)
    assert means[[2000, 5000, 5500]].tolist() == pytest.approx([0.7, 1.0, 0.55])


@pytest.mark.parametrize("copy_rate", [0, 0.1])
def test_the_close_up_has_langdons_curve_only_with_copying(tmp_path, copy_rate):
    groups = groups_of(tmp_path, a={"copy_rate": copy_rate, "population_size": 200})
    genotypes = variety.variety_figure(groups, variety.START).axes[0]
    curves = [line.get_data() for line in genotypes.lines if line.get_marker() == "x"]
    assert len(curves) == bool(copy_rate)
    for births, expected in curves:
        assert expected == pytest.approx(200 * np.exp(-0.1 * births / 200))


def test_achievements_are_marked_on_single_runs(tmp_path):
    groups = groups_of(tmp_path, a={"first_index": 2, "populations": 1})
    panel = variety.variety_figure(groups, variety.HEADLINES).axes[0]
    assert {marks.get_offsets()[0, 0] for marks in panel.collections} == {1002, 2002}


def test_populations_of_different_sizes_are_compared_by_kozas_ratio(tmp_path):
    groups = groups_of(tmp_path, small={}, large={"population_size": 200})
    panel = variety.variety_figure(groups, variety.COUNTS).axes[0]
    assert panel.get_ylabel() == "Koza's ratio"
    means = [line.get_ydata().mean() for line in panel.lines]
    assert means == pytest.approx([0.925, 0.4625], abs=0.01)
