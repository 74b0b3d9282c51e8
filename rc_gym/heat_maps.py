"""An evaluation as a figure: where the agent walks on each map, and how its plays end."""

from typing import Any

from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rc_gym.kernels.world.placing import MAPS

_RIVER = "#5cc8ff"
_WON, _LOST = "#1b8a6b", "#c8553d"


def heat_maps(evaluation: Any) -> Figure:
    """Draw an `Evaluation`: a column for each map, on one log scale of visits per play."""
    figure = Figure(figsize=(13, 4.9), dpi=110)
    margins = {"left": 0.06, "right": 0.925, "top": 0.82, "bottom": 0.06}
    grid = figure.add_gridspec(2, MAPS, height_ratios=(2, 1), wspace=0.1, hspace=0.1, **margins)
    title = f"{evaluation.name}: where it walks, over {evaluation.courses:,} layouts of each map"
    figure.suptitle(title, fontweight="bold", parse_math=False)

    visits = evaluation.visits / evaluation.courses
    top = max(visits.max(), 1e-2)
    scale = LogNorm(top / 1000, top, clip=True)
    for index, (low, high) in enumerate(evaluation.intervals):
        board = figure.add_subplot(grid[0, index], xticks=[], yticks=[])
        image = board.imshow(visits[index].clip(top / 1000), norm=scale, cmap="magma")
        if index and not (task := evaluation.task).layouts:
            corner, width = (task.river_column - 0.5, -0.5), index * task.river_step
            board.add_patch(
                Rectangle(corner, width, task.size, fill=False, color=_RIVER, linewidth=1.2)
            )
        board.set_title(f"Map {index + 1}: {evaluation.success[index]:.2%} won", size=11, pad=19)
        interval = f"95% interval {low:.2%} to {high:.2%}"
        board.text(0.5, 1.03, interval, size=8.5, ha="center", transform=board.transAxes)

        bars = figure.add_subplot(grid[1, index], xlim=(0, 1.3), xticks=[])
        shares = {name: n[index] / evaluation.courses for name, n in evaluation.endings.items()}
        colours = [_WON if name in ("resource", "raft") else _LOST for name in shares]
        drawn = bars.barh(list(shares), list(shares.values()), color=colours)
        bars.bar_label(drawn, fmt=lambda share: f"{share:.2%}" if share else "", padding=3, size=9)
        bars.invert_yaxis()
        bars.tick_params(length=0, labelleft=index == 0)
        bars.spines[["top", "right", "bottom"]].set_visible(False)
    label = "visits per play (river in blue)"
    figure.colorbar(image, cax=board.inset_axes((1.06, 0, 0.06, 1)), label=label, extend="min")
    return figure
