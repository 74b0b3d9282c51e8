import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from made_up_studies import made_up_history
from PIL import Image

from evolution.analysis.curves import plot_run
from evolution.analysis.figures.variety import late_means
from evolution.analysis.groups import Group
from evolution.analysis.history import POINTS, read_history
from evolution.study.store.run_settings import RUN_FILE, RunSettings
from evolution.study.store.settings_files import write_run_settings
from rc_gym.errors import InputError

HEADER = "tournament,best_fitness,mean_fitness\n"
SETTINGS = RunSettings(record_interval=10, tournaments=450_000)


def read(folder, text):
    (folder / "history.csv").write_text(text, newline="")
    return read_history(folder / "history.csv", SETTINGS)


def test_a_long_history_is_averaged_in_blocks_but_no_collapse_is_missed(tmp_path):
    records = made_up_history(SETTINGS, np.random.default_rng(1))
    records.loc[[100, 30_000], "behaviour_variety"] = 10, 3
    records.loc[::2, "effective_teachers"] = np.nan
    history = read(tmp_path, records.to_csv(index=False, float_format="%.4f"))

    expected = records.groupby(records.index // (len(records) // POINTS)).mean()
    expected = expected.set_index("tournament")
    pd.testing.assert_frame_equal(history.whole.points[expected.columns], expected, atol=1e-4)
    assert history.start.points.index.tolist() == list(range(10, 2001, 10))
    last = records["behaviour_variety"].iloc[-1]
    assert history.collapses == {"behaviour_variety": (1010, 3, last)}


def test_change_is_per_generation_and_shares_follow_from_the_counts(tmp_path):
    records = made_up_history(SETTINGS.replace(tournaments=20), np.random.default_rng(1))
    records = records.assign(genotype_variety=[100, 96], copy_clones=1, crossover_clones=2)
    records = records.assign(copy_duplicates=[0, 1], crossover_duplicates=[0, 3])
    points = read(tmp_path, records.to_csv(index=False)).whole.points
    assert points["genotype_variety_change"].iloc[1] == pytest.approx(-40)
    assert points["crossover_share"].tolist() == pytest.approx([np.nan, 0.75], nan_ok=True)
    assert points["clone_share"].tolist() == [0.3, 0.3]


def test_late_means_cover_the_second_half_of_each_finished_population(tmp_path):
    def history(*values):
        lines = (f"{10 * nth},5,{value}\n" for nth, value in enumerate(values, 1))
        return read(tmp_path, HEADER + "".join(lines))

    histories = {0: history(5, 5, 1, 2), 1: history(1, 1), 3: history(0, 0, 0, 2, 3, 4)}
    group = Group("any", None, SETTINGS, pd.DataFrame({"index": [0, 2, 3]}), histories)
    assert late_means(group, "mean_fitness").to_dict() == {0: 1.5, 3: 3}


def test_a_line_still_being_written_is_passed_over(tmp_path):
    assert read(tmp_path, HEADER + "500,1") is None
    assert read(tmp_path, HEADER + "500,1,0.5\n1000,2,0.").whole.last == 500


def test_a_history_saved_on_windows_reads_the_same(tmp_path):
    text = "\ufeff" + (HEADER + "500,1,0.5\n\n1000,2,1\n\n").replace("\n", "\r\n")
    assert read(tmp_path, text).whole.points["mean_fitness"].to_dict() == {500: 0.5, 1000: 1}


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "500,one,0.5\n",
        HEADER + "500,1\n1000,1,0.5\n",
        HEADER + "1000,1,0.5\n500,1,0.5\n",
        HEADER + "500,1,inf\n",
        HEADER + "500,1,0.5,7\n",
        HEADER + "\n\n",
        "a,b\n1,2\n",
        "\0\0\0\n\0\0\n",
    ],
)
def test_a_damaged_history_is_named(tmp_path, text):
    with pytest.raises(InputError, match=r"history\.csv: damaged"):
        read(tmp_path, text)


def test_memory_does_not_grow_with_the_history(tmp_path):
    peaks = []
    for records in 50_000, 400_000:
        path = tmp_path / f"{records}.csv"
        path.write_text(HEADER + "".join(f"{n},1,0.5\n" for n in range(1, records)))
        tracemalloc.start()
        read_history(path, SETTINGS)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("records", ["", "500,1,0.5\n", "500,1,0.5\n1000,2,1\n"])
def test_a_run_of_any_length_is_plotted(tmp_path, records):
    write_run_settings(tmp_path / RUN_FILE, SETTINGS)
    read(tmp_path, HEADER + records)
    with Image.open(plot_run(tmp_path)) as picture:
        colours = {colour for _, colour in picture.convert("RGB").getcolors(1 << 16)}
    assert ((0x00, 0x72, 0xB2) in colours) == bool(records)


def test_a_runs_plot_is_a_path_that_a_notebook_shows(tmp_path):
    write_run_settings(tmp_path / RUN_FILE, SETTINGS)
    path = plot_run(tmp_path)
    assert path == tmp_path / "fitness.png" and path._repr_png_().startswith(b"\x89PNG")
    assert path.parent._repr_png_() is None


def test_plotting_a_run_does_without_scipys_statistics():
    code = "import sys, evolution.analysis.curves; sys.exit('scipy.stats' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
