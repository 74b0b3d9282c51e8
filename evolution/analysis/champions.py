"""Each condition's best animat, as a GIF."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from evolution.analysis.groups import Group, describe
from evolution.animat import Animat
from evolution.study.reading import Run
from evolution.study.store.summary import per_map
from rc_gym.errors import InputError
from rc_gym.watching.viewing import watch


@dataclass(frozen=True)
class Champion:
    condition: str
    index: int
    success: list[float]
    """For each map, the share of unseen layouts that it won."""
    gif: bytes


def best_champion(group: Group, runs: Sequence[Run], problems: list[str]) -> Champion | None:
    """Of the saved champions, the one that is expected to complete the most maps of a course.

    A line is added to `problems` for each better one that could not be read.
    """
    saved = {run.index: run for run in runs if run.condition == group.name}
    success = group.rows.set_index("index")[per_map("champion")[: group.last_map]]
    maps_expected = success.cumprod(axis=1).sum(axis=1)
    for index in maps_expected.sort_values(ascending=False, kind="stable").index:
        if index not in saved or not (saved[index].folder / "champion.json").is_file():
            continue
        try:
            animat = Animat.load(saved[index].folder / "champion.json")
        except (InputError, OSError) as error:
            problems.append(describe(saved[index], error))
            continue
        animat.name = group.name
        with TemporaryDirectory() as folder:
            gif = Path(folder) / "champion.gif"
            watch([animat], out=gif, maps=group.maps if group.stopped.any() else None)
            return Champion(group.name, index, success.loc[index].tolist(), gif.read_bytes())
    return None
