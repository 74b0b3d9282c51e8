"""`explain`, and its result as text and as data frames."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from evolution.agents import load_agent
from evolution.animat import Animat
from evolution.explaining.findings import (
    Findings,
    carried_name,
    drives_in_words,
    hands_in_words,
    percent,
)
from evolution.explaining.situations import situations_of
from evolution.explaining.weight_tests import try_each, wins
from evolution.words import kind_name
from rc_gym.agent import Agent, checked_agent
from rc_gym.errors import InputError
from rc_gym.evaluation import Sample
from rc_gym.storage.signed_files import SIGNATURE, replacing_our_own
from rc_gym.task import Task

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_COLUMNS = ("carrying", "on", "animat", "plays", "attracted_by", "repelled_by", "hands")


class Trial(Sample):
    """The courses of an explanation."""

    courses: int = Field(default=200, ge=1, le=10_000)
    """Courses to play, once more for each weight that is tested."""


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """What an animat does and which weights it needs, or where two animats differ.

    It shows as its table in a terminal, and as its figure in a notebook.

    Args:
        findings: What was measured.
    """

    findings: Findings

    def table(self) -> str:
        """The common situations and the weights that matter most, in words."""
        found = self.findings
        parts = [
            "\n".join(found.success_lines()),
            found.situations_line(),
            _aligned(list(self._situation_rows()), numbers=["plays"]),
            found.weights_line(),
            _aligned(list(self._weight_rows()), numbers=["index", "value", "tried", "maps won"]),
        ]
        return "\n\n".join(filter(None, parts))

    def frame(self) -> "pd.DataFrame":
        """A row for each animat in each situation that arose. A pair has a column `differs`."""
        import pandas as pd

        found = self.findings
        rows = [
            (
                *(carried_name(situation.carried), kind_name(situation.underfoot), name, share),
                *drives_in_words(conduct),
                *(hands_in_words(conduct), situation.differs),
            )
            for situation in found.situations
            for name, share, conduct in zip(
                found.names, situation.shares, situation.conducts, strict=True
            )
        ]
        frame = pd.DataFrame(rows, columns=[*_COLUMNS, "differs"])
        return frame if found.is_pair else frame[list(_COLUMNS)]

    def weights(self) -> "pd.DataFrame":
        """A row for each weight that was tested, by its index, with the worst loss first."""
        import pandas as pd

        maps = [f"map_{number + 1}" for number in range(len(self.findings.success[0]))]
        rows = [
            (test.index, test.name, test.value, test.tried, test.loss, test.matters, *test.success)
            for test in self.findings.weight_tests or ()
        ]
        columns = ["index", "weight", "value", "tried", "maps_lost", "matters", *maps]
        return pd.DataFrame(rows, columns=columns).set_index("index")

    def figure(self) -> "Figure":
        """The table as a Matplotlib figure, with the renderer's icons."""
        from evolution.explaining.picture import draw

        return draw(self.findings)

    def save(self, folder: str | Path) -> tuple[Path, Path, Path]:
        """Write the figure and both data frames, in files named after the animats. Returns them.

        Args:
            folder: Where they go. They replace an earlier explanation's, and no other file.
        """
        names = (re.sub(r"[^\w-]+", "-", name)[-30:].strip("-") for name in self.findings.names)
        stem = "-vs-".join(name or "animat" for name in names)
        ends = ".png", "-situations.csv", "-weights.csv"
        picture, situations, weights = (Path(folder, stem + end) for end in ends)
        frame = self.frame()
        # A leading sign would start a formula in a spreadsheet.
        frame["animat"] = frame["animat"].str.replace(r"^[-=+@\s]", r"'\g<0>", regex=True)
        with (
            replacing_our_own(picture, SIGNATURE) as picture_file,
            replacing_our_own(situations, ",".join(_COLUMNS)) as situations_file,
            replacing_our_own(weights, "index,weight,value,tried,") as weights_file,
        ):
            picture_file.write(self._repr_png_())
            frame.to_csv(situations_file, index=False, lineterminator="\n")
            self.weights().to_csv(weights_file, float_format="%.6g", lineterminator="\n")
        return picture, situations, weights

    def __repr__(self) -> str:
        return self.table()

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.figure().savefig(picture, format="png", metadata={"Software": SIGNATURE})
        return picture.getvalue()

    def _situation_rows(self) -> Iterator[dict[str, str]]:
        found = self.findings
        for one in found.shown_situations:
            row = {"carrying": carried_name(one.carried), "on": kind_name(one.underfoot)}
            for name, share, conduct in zip(found.names, one.shares, one.conducts, strict=True):
                if found.is_pair:
                    row["animat"] = name
                row["plays"] = percent(share)
                row["attracted by"], row["repelled by"] = drives_in_words(conduct)
                row["hands"] = hands_in_words(conduct)
                yield row
                row = dict.fromkeys(row, "")

    def _weight_rows(self) -> Iterator[dict[str, str]]:
        found = self.findings
        for test in found.shown_weights:
            yield {
                "index": str(test.index),
                "weight": test.name,
                "value": f"{test.value:.2f}",
                **({"tried": f"{test.tried:.2f}"} if found.is_pair else {}),
                "maps won": f"{sum(test.success):.2f}",
                "hurts maps": found.maps_hurt(test),
            }


def explain(
    animat: Agent | str | Path,
    other: Agent | str | Path | None = None,
    *,
    courses: int = 200,
    task: Task | None = None,
    first_course: int = 0,
) -> Explanation:
    """Say what an animat does on the maps of some unseen courses, and which weights it needs.

    Args:
        animat: An `Animat`, or a name or path as `load_agent` takes it, such as `runs/a`.
        other: A second one, such as `runs/a:genotype`, to show where the two differ.
        courses: How many courses to play, up to 10,000.
        task: The task, if not the first animat's own.
        first_course: The number of the first course. The others follow it.
    """
    trial = Trial(courses=courses, first_course=first_course)
    numbers = range(trial.first_course, trial.first_course + trial.courses)
    animats = [as_animat(given) for given in ([animat] if other is None else [animat, other])]
    task = (task or animats[0].task).task
    success = [wins(each, each.weights, task, numbers).mean(axis=0) for each in animats]
    best = int(np.argmax(np.sum(success, axis=1)))
    others = animats[1 - best].weights if animats[1:] else np.zeros_like(animats[0].weights)
    one_shape = animats[0].anatomy.layer_shapes == animats[-1].anatomy.layer_shapes
    names = [str(each.name) for each in animats]
    if len(set(names)) < len(names):
        names = [f"{name} {number}" for number, name in enumerate(names, 1)]
    return Explanation(
        Findings(
            tuple(names),
            numbers,
            tuple(tuple(shares.tolist()) for shares in success),
            situations_of(animats, task, numbers),
            best,
            try_each(animats[best], others, task, numbers) if one_shape else None,
        )
    )


def as_animat(given: Agent | str | Path) -> Animat:
    agent = load_agent(given) if isinstance(given, str | Path) else checked_agent(given)
    if not isinstance(agent, Animat):
        raise InputError(
            f"{agent.name} is not an animat, and only an animat's network can be explained; "
            "evaluate and watch take any agent"
        )
    return agent


def _aligned(rows: list[dict[str, str]], numbers: Sequence[str]) -> str:
    if not rows:
        return ""
    rows = [{name: name for name in rows[0]}, *rows]
    widths = {name: max(len(row[name]) for row in rows) for name in rows[0]}
    return "\n".join(
        "  ".join(
            f"{cell:{'>' if name in numbers else '<'}{widths[name]}}" for name, cell in row.items()
        ).rstrip()
        for row in rows
    )
