"""What the commands print once the work is finished."""

from collections import Counter, defaultdict
from pathlib import Path

from evolution.study.run.scoring import CHAMPION_COURSES
from evolution.study.store.run_settings import STUDY_FILE, SUMMARY_FILE
from evolution.study.store.settings_files import read_conditions, read_run_settings
from evolution.study.store.summary import MAP_NUMBERS, per_map, read_summary


def run_results(folder: Path) -> str:
    """When a finished run got to each map, and how often it wins there."""
    (row,) = read_summary(folder / SUMMARY_FILE)
    maps = read_run_settings(folder).map_count

    def times(stem: str) -> list[str]:
        return [
            "-" if row[column] is None else f"{row[column]:,}" for column in per_map(stem)[:maps]
        ]

    def rates(stem: str) -> list[str]:
        return [f"{row[column]:.1%}" for column in per_map(stem)[:maps]]

    table = {
        "": [f"map {number}" for number in MAP_NUMBERS[:maps]],
        "achieved at tournament": times("achieved"),
        "champion's success": rates("champion"),
        "population's success": rates("population"),
    }
    note = f"Success is on unseen layouts: {CHAMPION_COURSES:,} of each map for the champion."
    return f"{_aligned(table)}\n{note}"


def study_results(folder: Path) -> str:
    """How many populations of each condition have each map as their highest."""
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for row in read_summary(folder / SUMMARY_FILE):
        counts[row["condition"]][row["highest_map"]] += 1
    table = {}
    for name, condition in read_conditions(folder / STUDY_FILE).items():
        last = condition.stop_at_map or condition.map_count
        table[name] = [str(counts[name][n] or (0 if n <= last else "-")) for n in (0, *MAP_NUMBERS)]
    return _aligned({"highest map achieved:": ["none", *map(str, MAP_NUMBERS)]} | table)


def _aligned(table: dict[str, list[str]]) -> str:
    left = max(map(len, table))
    width = 2 + max(len(cell) for cells in table.values() for cell in cells)
    return "\n".join(
        name.ljust(left) + "".join(cell.rjust(width) for cell in cells)
        for name, cells in table.items()
    )
