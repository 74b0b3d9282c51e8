"""The one evaluator: any agent, on the same unseen layouts."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rc_gym.agent import Agent, checked_agent, play_courses
from rc_gym.kernels.world.rules import OUTCOMES, WON_RAFT, WON_RESOURCE
from rc_gym.options import Options
from rc_gym.storage.signed_files import SIGNATURE, replacing_our_own
from rc_gym.task import Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENDINGS = OUTCOMES[1:]
_COLUMNS = ("map", "courses", "success", "success_low", "success_high", *ENDINGS, "mean_steps")
_Z = NormalDist().inv_cdf(0.975)


class Sample(Options):
    """The courses of an evaluation."""

    courses: int = Field(default=10_000, ge=1, le=1_000_000)
    """Layouts of each map."""
    first_course: int = Field(default=0, ge=0, lt=2**63)
    """The number of the first course. The others follow it."""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How an agent did on each map of some courses. Index 0 of a map axis is map 1.

    Args:
        name: The agent's name.
        task: The task that it played.
        first_course: The number of the course in row 0.
        outcomes: For each `[course, map]`, an index into `rules.OUTCOMES`.
        steps: For each `[course, map]`, the steps taken.
        visits: For each `[map, y, x]`, how often a move ended there.
    """

    name: str
    task: Task
    first_course: int
    outcomes: NDArray[np.int8]
    steps: NDArray[np.int32]
    visits: NDArray[np.int64]

    @property
    def courses(self) -> int:
        return len(self.outcomes)

    @property
    def won(self) -> NDArray[np.bool_]:
        """Whether each `[course, map]` was won."""
        return np.isin(self.outcomes, (WON_RESOURCE, WON_RAFT))

    @property
    def maps_completed(self) -> NDArray[np.int64]:
        """For each course, the maps won before the first loss: the fitness, or the return."""
        completed: NDArray[np.int64] = self.won.cumprod(axis=1).sum(axis=1)
        return completed

    @property
    def success(self) -> NDArray[np.float64]:
        """For each map, the share of its layouts that were won."""
        shares: NDArray[np.float64] = self.won.mean(axis=0)
        return shares

    @property
    def intervals(self) -> NDArray[np.float64]:
        """For each map, the low and high end of Wilson's 95% interval around its success."""
        # SciPy has this, but its import would take longer than most evaluations.
        share, pull = self.success, _Z**2 / self.courses
        reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = (share + pull / 2 + np.outer((-1, 1), reach)) / (1 + pull)
        return np.column_stack([low.clip(0, share), high.clip(share, 1)])

    @property
    def endings(self) -> dict[str, NDArray[np.int64]]:
        """For each way in which a map can end, how many layouts of each map ended so."""
        return {name: (self.outcomes == OUTCOMES.index(name)).sum(axis=0) for name in ENDINGS}

    def rows(self) -> list[dict[str, float]]:
        """The figures of each map, as `pandas.DataFrame` takes them."""
        maps = len(self.visits)
        columns = [np.arange(1, maps + 1), np.full(maps, self.courses), self.success]
        columns += [*self.intervals.T, *self.endings.values(), self.steps.mean(axis=0)]
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [dict(zip(_COLUMNS, row, strict=True)) for row in rows]

    def table(self) -> str:
        """The figures as text, with the endings as counts of layouts."""
        headings = "".join(f"{name:>9}" for name in (*ENDINGS, "steps"))
        lines = [f"map  success     95% interval{headings}"]
        for row in self.rows():
            interval = f"{row['success_low']:.2%} - {row['success_high']:.2%}".replace("%", "", 1)
            counts = "".join(f"{row[name]:9,}" for name in ENDINGS)
            lines.append(
                f"{row['map']:3} {row['success']:8.2%} {interval:>16}{counts}"
                f"{row['mean_steps']:9.1f}"
            )
        completed = self.maps_completed
        mean = f"Maps completed in a row: {completed.mean():.3f}"
        if self.courses > 1:
            mean += f" (standard error {completed.std(ddof=1) / math.sqrt(self.courses):.3f})"
        last = self.first_course + self.courses - 1
        return "\n".join([*lines, f"{mean}, courses {self.first_course} to {last}"])

    def __repr__(self) -> str:
        return f"Evaluation of {self.name}\n{self.table()}"

    def heat_maps(self) -> "Figure":
        """A Matplotlib figure of where the agent walks on each map, and of how its plays end."""
        from rc_gym.heat_maps import heat_maps

        return heat_maps(self)

    def save(self, folder: str | Path) -> tuple[Path, Path]:
        """Write the heat maps and the figures, in files named after the agent. Returns them.

        Args:
            folder: Where they go. They replace an earlier evaluation's, and no other file.
        """
        stem = re.sub(r"[^\w-]+", "-", self.name)[-100:].strip("-") or "agent"
        picture, figures = Path(folder, f"{stem}.png"), Path(folder, f"{stem}.csv")
        text = io.StringIO()
        writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(self.rows())
        with (
            replacing_our_own(picture, SIGNATURE) as picture_file,
            replacing_our_own(figures, ",".join(_COLUMNS) + "\n") as figures_file,
        ):
            self.heat_maps().savefig(picture_file, format="png", metadata={"Software": SIGNATURE})
            figures_file.write(text.getvalue().encode())
        return picture, figures


def evaluate(
    agent: Agent, courses: int = 10_000, task: Task | None = None, first_course: int = 0
) -> Evaluation:
    """Play every map of the courses from `first_course` on, whether or not the one before is won.

    Args:
        agent: Who plays. One with memory keeps it through all maps of a course.
        courses: How many courses to play, up to 1,000,000.
        task: The task, if not the agent's own.
        first_course: The number of the first course. The others follow it.
    """
    agent, sample = checked_agent(agent), Sample(courses=courses, first_course=first_course)
    task = task or agent.task
    numbers = np.arange(sample.courses, dtype=np.uint64) + np.uint64(sample.first_course)
    plays = play_courses(agent, task, numbers)
    return Evaluation(
        agent.name,
        task,
        sample.first_course,
        outcomes=np.column_stack([play.outcomes for play in plays]),
        steps=np.column_stack([play.steps for play in plays]),
        visits=np.stack([play.visits for play in plays]),
    )
