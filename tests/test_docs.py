"""Every example in the docs runs, and every link between pages leads somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# What these print is the docs' own figures, and takes minutes or hours.
LONG = ("rcplus benchmark", "docs/", "runs/confirmation")


def shrunk(command):
    command = re.sub(r"(--tournaments|--steps|--genomes) \d{6,}", r"\1 10000", command)
    # No wider than this: the runs that the docs trace must stay long enough to achieve a map.
    command = re.sub(r"^(rcplus evolve .*--tournaments [23])0000", r"\g<1>000", command)
    command = re.sub(r"^(rcplus study .*--tournaments) 10000", r"\1 2000", command)
    command = re.sub(r"^rcplus (evaluate|compare) ", r"\g<0>--courses 100 ", command)
    command = re.sub(r"^rcplus study (?!.*--workers)", r"\g<0>--workers 1 ", command)
    command = re.sub(r"^rcplus study ", r"\g<0>--no-variety ", command)
    return re.sub(r"--populations \d{2,}", "--populations 1", command)


def examples(page):
    """A page's Python blocks and `rcplus` commands, in order, as one program."""
    program = []
    for language, block in re.findall(
        r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    ):
        if language == "python":
            program.append(block)
            continue
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("rcplus ") and not any(word in line for word in LONG):
                words = shlex.split(shrunk(line), comments=True)
                # In this one process, since starting another takes longer than most commands.
                program.append(f"import sys, rcplus.__main__; sys.argv = {words!r}")
                program.append("rcplus.__main__.main()")
    return "\n".join(program)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "examples.py").write_text(examples(page), "utf-8")
    done = subprocess.run(
        [sys.executable, "examples.py"],
        cwd=tmp_path,
        env=os.environ | {"SDL_VIDEODRIVER": "dummy"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{name(page)}: {path}#{anchor}")
    assert not broken


def test_a_recipe_for_changing_the_model_has_at_most_15_lines():
    recipes = re.findall(
        r"^```python\n(.*?)^```", (ROOT / "docs/changing.md").read_text(), re.M | re.S
    )
    assert len(recipes) >= 6
    assert [recipe for recipe in recipes if recipe.count("\n") > 15] == []


def test_the_tutorial_runs_and_shows_short_results_and_pictures(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = [output.data for output in outputs if "data" in output]
    assert len(shown) == sum(cell.cell_type == "code" for cell in notebook.cells)
    is_picture = ["image/" in str(list(data)) + data.get("text/html", "") for data in shown]
    assert sum(is_picture) >= 6
    for data, picture in zip(shown, is_picture, strict=True):
        assert picture or (len(data["text/plain"]) < 3000 and " at 0x" not in data["text/plain"])
