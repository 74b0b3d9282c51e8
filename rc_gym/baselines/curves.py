"""A run's learning curve: how its agent did on unseen courses of the plain env."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rc_gym.errors import InputError
from rc_gym.kernels.world.placing import MAPS
from rc_gym.storage.files import replacing
from rc_gym.storage.tables import read_rows

CURVE_FILE = "curve.csv"
MAP_COLUMNS = tuple(f"map_{number}" for number in range(1, MAPS + 1))
POINT = np.dtype(
    [("steps", np.int64)]
    + [(name, np.float64) for name in ("cpu_seconds", "maps_completed", *MAP_COLUMNS, "raft")]
)
"""`map_N` is the share of plays of that map won, and `raft` the share of all plays won by raft."""

Curve = NDArray[np.void]


def write_curve(folder: Path, curve: Curve) -> None:
    names = POINT.names or ()
    formats = ["%d", "%.2f"] + ["%.4g"] * (len(names) - 2)
    with replacing(folder / CURVE_FILE) as file:
        np.savetxt(file, curve, formats, ",", header=",".join(names), comments="")


def read_curve(folder: str | Path) -> Curve:
    """The curve of a training folder, as a structured array with the columns of curve.csv."""
    path = Path(folder, CURVE_FILE)
    curve = np.fromiter(read_rows(path, POINT.names or (), _point), POINT)
    if not len(curve):
        raise InputError(f"{path}: has no record; `rcplus train` on its folder writes it again")
    return curve


def _point(cells: list[str]) -> tuple[float, ...]:
    point = tuple(map(float, cells))
    if not all(0 <= value < 2**63 for value in point):
        raise ValueError("a number is out of range")
    return point


def plot_curve(folder: Path, curve: Curve, title: str) -> None:
    from matplotlib import colormaps
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    figure = Figure((10, 3.8), layout="constrained")
    figure.suptitle(title)
    overall, by_map = figure.subplots(1, 2, sharex=True)
    overall.plot(curve["steps"], curve["maps_completed"], ".-", clip_on=False)
    overall.set(ylabel="Maps completed on unseen courses", ylim=(0, MAPS))
    colours = colormaps["viridis"](np.linspace(0.85, 0, MAPS))
    for name, colour in zip(MAP_COLUMNS, colours, strict=True):
        by_map.plot(curve["steps"], curve[name], color=colour, label=name.replace("_", " "))
    by_map.set(ylabel="Plays won", ylim=(-0.02, 1.02))
    by_map.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside right center", frameon=False)
    for axes in overall, by_map:
        axes.set(xlabel="Env steps", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
    with replacing(folder / "curve.png") as file:
        figure.savefig(file, format="png", dpi=120)
