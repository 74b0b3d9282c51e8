"""Playing the contenders, and the table of how they did."""

import html
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from evolution.analysis.statistics import Estimate, mean
from evolution.comparison.contenders import Contender, pools_of
from evolution.comparison.plots import learning_figure, results_figure, save_figure
from rc_gym.agent import Agent
from rc_gym.baselines.curves import MAP_COLUMNS
from rc_gym.evaluation import Evaluation, Sample, evaluate
from rc_gym.kernels.world.rules import WON_RAFT, WON_RESOURCE
from rc_gym.storage.signed_files import SIGNATURE, replacing_our_own
from rc_gym.task import Task

_TITLE = "Maps completed on unseen courses"
_NOTES = """\
The interval is at 95%: the wider of those over the courses and, in a pool, over its runs.
Bridge and raft are the shares of plays on {crossings} that were won so.
Steps and CPU seconds are those of learning, per run. Evolution's steps include the teachers'."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Each pool's contenders and, in the same order, how each of them did.

    Args:
        pools: The contenders, by the name of their pool.
        evaluations: Their evaluations, by the same names.
    """

    pools: dict[str, list[Contender]]
    evaluations: dict[str, list[Evaluation]]

    def summary(self) -> pd.DataFrame:
        """A row for each pool."""
        rows = [_row(name, pool, self.evaluations[name]) for name, pool in self.pools.items()]
        return pd.DataFrame(rows).set_index("agent")

    def runs(self) -> pd.DataFrame:
        """A row for each contender."""
        return pd.DataFrame(
            {"agent": name, "seed": contender.seed, "maps_completed": played.maps_completed.mean()}
            | _figures([contender], [played])
            for name, pool in self.pools.items()
            for contender, played in zip(pool, self.evaluations[name], strict=True)
        ).set_index("agent")

    @property
    def task(self) -> Task:
        """The task that all of them played."""
        return self._first.task

    @property
    def _first(self) -> Evaluation:
        return next(iter(self.evaluations.values()))[0]

    def table(self) -> str:
        """The summary as text, with what each agent saw and what helped it."""
        heading, shown, backgrounds = self._words()
        notes = _NOTES.format(crossings=_crossings(self.task))
        return "\n\n".join([heading, shown.to_string(na_rep="-"), "\n".join(backgrounds), notes])

    def __repr__(self) -> str:
        heading, shown, _ = self._words()
        return f"{heading}\n{shown.to_string(na_rep='-')}"

    def _repr_html_(self) -> str:
        heading, shown, backgrounds = self._words()
        items = "".join(f"<li>{html.escape(line)}</li>" for line in backgrounds)
        return f"<p>{html.escape(heading)}</p>{shown.to_html(na_rep='-')}<ul>{items}</ul>"

    def _words(self) -> tuple[str, pd.DataFrame, list[str]]:
        """A heading, the summary's figures as text, and a line on each pool."""
        summary, first = self.summary(), self._first
        intervals = summary[["maps_completed_low", "maps_completed_high"]].to_numpy()
        shown = summary[["runs"]].assign(
            maps=summary["maps_completed"].map("{:.2f}".format),
            interval=["-" if np.isnan(low) else f"{low:.2f}-{high:.2f}" for low, high in intervals],
            **summary[[*MAP_COLUMNS[: self.task.map_count], "bridge", "raft"]].map("{:.1%}".format),
            steps=(summary["steps"] / 1e6).map("{:,.2f}M".format, na_action="ignore"),
            cpu_s=summary["cpu_seconds"].map("{:,.0f}".format, na_action="ignore"),
        )
        shown = shown.rename(columns=lambda name: name.replace("_", " ")).rename_axis(None)
        last = first.first_course + first.courses - 1
        task = _differences(first.task, Task()) or "the published task"
        heading = f"{_TITLE} {first.first_course} to {last} of the plain env, with {task}"
        backgrounds = [
            f"{name}: {row['method']}. Sees {row['sees']}. Actions: {row['actions']}."
            f" Aids: {row['aids']}.{row['own_task'] and ' Made for ' + row['own_task'] + '.'}"
            for name, row in summary.iterrows()
        ]
        return heading, shown, backgrounds

    def save(self, folder: str | Path) -> list[Path]:
        """Write the tables and the plots, in place of an earlier comparison's. Returns them.

        Args:
            folder: Where they go. A file of other work there is never replaced.
        """
        summary, runs, crossings = self.summary(), self.runs(), _crossings(self.task)
        curves = {
            name: [contender.curve for contender in pool if contender.curve is not None]
            for name, pool in self.pools.items()
        }
        contents = {
            "comparison.txt": (_TITLE, f"{self.table()}\n".encode()),
            "summary.csv": ("agent,runs,maps_completed,", _csv(summary)),
            "runs.csv": ("agent,seed,maps_completed,", _csv(runs)),
            "results.png": (SIGNATURE, save_figure(results_figure, summary, runs, crossings)),
            "learning.png": (SIGNATURE, save_figure(learning_figure, curves, summary)),
        }
        with ExitStack() as files:
            for name, (signature, content) in contents.items():
                files.enter_context(replacing_our_own(Path(folder, name), signature)).write(content)
        return [Path(folder, name) for name in contents]


def compare(
    agents: Sequence[str | Path | Agent],
    courses: int = 1000,
    task: Task | None = None,
    first_course: int = 0,
    *,
    progress: bool = False,
) -> Comparison:
    """Play agents on the same courses of one task. Those that differ only in their seed are pooled.

    Args:
        agents: Agents, anything that `load_agent` takes, and studies' folders for their champions.
        courses: How many courses each one plays.
        task: The task, if not the published one.
        first_course: The number of the first course. The others follow it.
        progress: Whether to show a progress bar.
    """
    sample = Sample(courses=courses, first_course=first_course)
    pools = pools_of(agents)
    evaluations: dict[str, list[Evaluation]] = {name: [] for name in pools}
    entries = [(name, contender.agent) for name, pool in pools.items() for contender in pool]
    for name, agent in tqdm(entries, unit=" agents", delay=2, leave=False, disable=not progress):
        played = evaluate(agent, sample.courses, task or Task(), sample.first_course)
        evaluations[name].append(played)
    return Comparison(pools, evaluations)


def _row(name: str, pool: list[Contender], evaluations: list[Evaluation]) -> dict[str, Any]:
    completed = np.array([played.maps_completed for played in evaluations])
    return (
        {"agent": name, "runs": len(pool)}
        | _pooled_mean(completed).within(0, evaluations[0].task.map_count).columns("maps_completed")
        | _figures(pool, evaluations)
        | {key: getattr(pool[0].background, key) for key in ("method", "sees", "actions", "aids")}
        | {"own_task": _differences(pool[0].agent.task, evaluations[0].task)}
    )


def _pooled_mean(completed: NDArray[np.int64]) -> Estimate:
    """Runs share their courses, so the spread of runs alone can miss the luck of the courses."""
    by_course, by_run = mean(completed.mean(axis=0)), mean(completed.mean(axis=1))
    low, high = np.fmin(by_course.low, by_run.low), np.fmax(by_course.high, by_run.high)
    return Estimate(by_course.value, low, high)


def _figures(pool: list[Contender], evaluations: list[Evaluation]) -> dict[str, float]:
    success = np.mean([played.success for played in evaluations], axis=0)
    first_crossing = 0 if evaluations[0].task.layouts else 1
    crossings = np.array([played.outcomes[:, first_crossing:] for played in evaluations])
    ends = [contender.curve.iloc[-1] for contender in pool if contender.curve is not None]
    spent = pd.DataFrame(ends, columns=["steps", "cpu_seconds"], dtype=float).mean()
    return (
        dict(zip(MAP_COLUMNS, success, strict=False))
        | {"bridge": np.mean(crossings == WON_RESOURCE), "raft": np.mean(crossings == WON_RAFT)}
        | dict(spent)
    )


def _crossings(task: Task) -> str:
    """The maps that count toward bridge and raft. The first random one has no river."""
    return "all maps" if task.layouts else "maps 2 to 5"


def _differences(task: Task, usual: Task) -> str:
    theirs = usual.task_settings()
    own = {name: value for name, value in task.task_settings().items() if value != theirs[name]}
    words = [f"{name}={value}" for name, value in sorted(own.items()) if name != "layouts"]
    if "layouts" in own:
        count, other = len(task.layouts), "other " * bool(usual.layouts)
        words.insert(0, f"{count} {other}own map{'s' * (count > 1)}" if count else "random maps")
    return ", ".join(words)


def _csv(table: pd.DataFrame) -> bytes:
    # In a spreadsheet, text with a leading sign would be a formula.
    table = table.replace(r"^(?=[=+@\t\r-])", "'", regex=True)
    return table.round(5).to_csv(lineterminator="\n").encode()
