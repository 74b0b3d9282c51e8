"""Each condition's best animat, as a GIF."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PIL import Image

from evolution.analysis.groups import Group, describe
from evolution.animat import Animat
from evolution.study.reading import Run
from evolution.study.store.summary import per_map
from rc_gym.errors import InputError
from rc_gym.pictures.renderer import render
from rc_gym.storage.signed_files import SIGNATURE
from rc_gym.watching.replays import USUAL_SPEED, Replay


@dataclass(frozen=True)
class Champion:
    condition: str
    index: int
    success: list[float]
    """For each map, the share of unseen layouts that it won."""
    gif: bytes
    still: bytes
    """The last frame, as WebP. The page holds this, since a GIF can take megabytes."""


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
        pictures = _film(animat, group.maps if group.last_map < animat.task.map_count else None)
        return Champion(group.name, index, success.loc[index].tolist(), *pictures)
    return None


def _film(animat: Animat, maps: Sequence[int] | None) -> tuple[bytes, bytes]:
    """Course 0 as a GIF, and its last frame."""
    gif, still = io.BytesIO(), io.BytesIO()

    def frames() -> Iterator[tuple[render.Frame, float]]:
        for moment in Replay([animat], animat.task, maps, None, skip_idling=True).moments(0):
            yield moment.frame, moment.seconds(USUAL_SPEED)
        Image.fromarray(moment.frame).save(still, "webp")

    render.write_gif(gif, frames(), comment=SIGNATURE)
    return gif.getvalue(), still.getvalue()
