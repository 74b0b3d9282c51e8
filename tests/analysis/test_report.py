import base64
import io
import json
import re
import shutil
from html.parser import HTMLParser
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from made_up_studies import made_up_row, write_rows, write_study
from PIL import Image
from rcplus.report import main

from evolution.analysis.report import MAX_CONDITIONS, write_report
from evolution.analysis.tables import published_counts
from evolution.study.evolving import evolve
from evolution.study.store.run_settings import Condition
from rc_gym.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

SMALL = Condition(populations=2, tournaments=5000, variety=False)


class Parsed(HTMLParser):
    """A page's text, links and pictures."""

    def __init__(self, path):
        super().__init__()
        self.pieces, self.links, self.pictures = [], [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name == "href"]
        self.pictures += [value for name, value in attributes if name == "src"]

    def handle_data(self, data):
        self.pieces.append(data)


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """The report on an unfinished sweep with damaged and missing files."""
    conditions = {
        "best-parent": Condition(populations=7, tournaments=10_000),
        "passes=2+é": Condition(populations=3, tournaments=10_000, passes=2),
    }
    study = write_study(tmp_path_factory.mktemp("study"), conditions)
    lines = (study / "summary.csv").read_bytes().splitlines(keepends=True)
    (study / "summary.csv").write_bytes(b"".join(lines[:-1]))
    (study / "best-parent/0001/history.csv").write_text("<script>\nalert(1)\n")
    (study / "best-parent/0005/champion.json").write_text("{")
    shutil.rmtree(study / "best-parent/0002")
    return write_report(study)


def test_an_unfinished_study_says_so(troubled):
    assert (troubled.finished, troubled.planned) == (9, 10)
    assert "unfinished: 9 of 10 populations finished" in Parsed(troubled.page).text


def test_damaged_files_are_named_and_the_rest_goes_on(troubled):
    text = Parsed(troubled.page).text
    assert re.search(r"best-parent, population 1: \S*history.csv: damaged", text)
    assert re.search(r"best-parent, population 5: \S*champion.json", text)
    assert "best-parent , population 4. On maps 1 to 5 it wins 80%, 80%, 80%, 80%, 0%" in text
    assert str(troubled.page.parents[1]) not in text
    conditions = pd.read_csv(troubled.page.parent / "conditions.csv")
    assert conditions[["finished", "histories"]].to_numpy().tolist() == [[7, 5], [2, 3]]


def test_the_page_holds_every_picture_and_links_every_file(troubled):
    page, folder = Parsed(troubled.page), troubled.page.parent
    files = {path.name for path in folder.glob("[!.]*")} - {"index.html", "report.json"}
    assert {unquote(link) for link in page.links if not link.startswith("#")} == files
    assert {"sweep-passes.pdf", "fitness.svg", "variety-single-behaviour.pdf", "tests.csv"} <= files
    assert len(page.pictures) == sum(name.endswith((".svg", ".gif")) for name in files)
    assert all(picture.startswith("data:image/") for picture in page.pictures)
    assert not re.search(r"\bnan\b", page.text)


def test_the_page_opens_with_its_result_and_one_figure_and_a_notebook_shows_both(troubled):
    opening, _ = troubled.page.read_text(encoding="utf-8").split('<h2 id="glossary">')
    assert troubled.result.startswith("1 of 9 populations got as far as map 5, which takes a raft.")
    assert "highest under best-parent (1 of 7), and lowest under passes=2+é (0 of 2)" in opening
    assert opening.count("<h2") == 0 and opening.count("<img") == 1
    assert troubled.figure.name == "sweep-passes.svg" and "figure-sweep-passes" in opening
    shown = troubled._repr_html_()
    assert troubled.result in shown and "<img" in shown and "Unfinished: 9 of 10" in shown
    assert str(troubled.page) in repr(troubled) and len(repr(troubled).splitlines()) < 12


def test_the_page_holds_a_still_of_each_gif(troubled):
    stills = [it for it in Parsed(troubled.page).pictures if it.startswith("data:image/webp")]
    still = Image.open(io.BytesIO(base64.b64decode(stills[0].partition(",")[2])))
    with Image.open(troubled.page.parent / "champion-best-parent.gif") as gif:
        gif.seek(gif.n_frames - 1)
        assert np.abs(np.array(gif.convert("RGB"), float) - np.array(still)).mean() < 4


def test_a_summary_of_the_published_counts_gives_the_published_table(tmp_path):
    rows = [
        made_up_row(strategy, index, highest)
        for strategy, counts in published_counts().items()
        for index, highest in enumerate(counts.index.repeat(counts))
    ]
    # In two parts that overlap.
    parts = write_rows(tmp_path / "a.csv", rows[:300]), write_rows(tmp_path / "b.csv", rows[250:])
    text = Parsed(write_report(*parts).page).text

    achieved = pd.read_csv(tmp_path / "report/achieved.csv")
    assert achieved.query("condition == 'oldest'")["count"].tolist() == [99, 54, 37, 34, 5]
    assert achieved["share"].equals(achieved["published"])
    highest = pd.read_csv(tmp_path / "report/highest.csv")
    assert highest.query("condition == 'oldest'")["count"].tolist() == [1, 45, 17, 3, 29, 5]
    assert (text.count(" 0.1316 "), text.count(" 0.04733 ")) == (2, 2)
    assert "Only a summary was given" in text
    assert "miss the published table by 0 points" in text and "data do not show that" in text
    assert "not directly comparable" not in text


def test_a_real_run_is_reported(tmp_path, capsys):
    settings = {"copy_rate": 1, "population_size": 10, "record_interval": 5, "tournaments": 300}
    run = evolve(tmp_path / "run", strategy="none", quiet=True, **settings)
    main([str(run)])
    assert capsys.readouterr().out == f"{run / 'report/index.html'}\n"
    history = pd.read_csv(run / "history.csv")
    collapse = pd.read_csv(run / "report/collapses.csv").set_index("level").loc["genotype"]
    assert (
        collapse["first_tournament"] == history.query("genotype_variety == 1")["tournament"].min()
    )
    assert "exp(-r G)" in (run / "report/variety-start.svg").read_text(encoding="utf-8")


def test_a_report_replaces_only_its_own_files_and_repeats_exactly(tmp_path):
    study, out = write_study(tmp_path / "study", {"a": SMALL}), tmp_path / "study/report"
    (study / "summary.csv").unlink()
    first = write_report(study).page.read_bytes()
    assert write_report(study).page.read_bytes() == first

    (out / "notes.txt").write_text("mine")
    listing = json.loads((out / "report.json").read_text())
    listing["files"].append("../study.toml")
    (out / "report.json").write_text(json.dumps(listing))
    shutil.rmtree(study / "a")
    assert "0 of 2 populations finished" in Parsed(write_report(study).page).text
    assert not (out / "fitness.svg").exists()
    assert (out / "notes.txt").exists()
    assert (study / "study.toml").exists()


@pytest.mark.parametrize("out", ["", "study.toml", "a"])
def test_other_work_is_not_overwritten(tmp_path, out):
    with pytest.raises(InputError, match="holds other work"):
        write_report(write_study(tmp_path, {"a": SMALL}), out=tmp_path / out)


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "<b>x</b>", "$x$", "../x"])
def test_a_name_that_would_act_in_a_page_or_a_spreadsheet_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot name a condition"):
        write_report(write_rows(tmp_path / "summary.csv", [made_up_row(name, 0, 1)]))
    assert not (tmp_path / "report").exists()


def test_too_many_conditions_are_refused(tmp_path):
    rows = [made_up_row(f"c{n}", 0, 1) for n in range(MAX_CONDITIONS + 1)]
    with pytest.raises(InputError, match=f"at most {MAX_CONDITIONS}"):
        write_report(write_rows(tmp_path / "summary.csv", rows))
