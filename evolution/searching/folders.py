"""`search`: a search in a folder, from which it can go on."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evolution.agents import CHAMPION_FILE
from evolution.animat import Animat
from evolution.scoring import score
from evolution.searching.searcher import POINT, Searcher, check_installed
from evolution.searching.settings import GENERATION, Search
from evolution.study.run.display import Display
from rc_gym.errors import InputError
from rc_gym.fingerprints import aimless, digest, world_fingerprint
from rc_gym.storage.archives import Archive, Arrays
from rc_gym.storage.files import Table, blaming, replacing
from rc_gym.storage.folders import Work, claiming
from rc_gym.storage.held_files import unless_held
from rc_gym.storage.settings import (
    as_stored,
    check_goal,
    check_model,
    check_same,
    pack,
    unpack,
    write_table,
)
from rc_gym.storage.tables import read_rows

FORMAT = 1
SETTINGS_FILE, STATE_FILE = "search.toml", "search.npz"
CURVE_FILE, TIMINGS_FILE = "curve.csv", "timings.csv"
_SEARCH = Work(SETTINGS_FILE, FORMAT)
_STATE = Archive("a saved search", FORMAT, max_megabytes=64)
_TIMING = np.dtype([("genomes", np.int64), ("cpu_seconds", np.float64)])
_SAVE_SECONDS = 3
_TRIAL_ANIMATS = 64


def search(out: str | Path | None = None, *, quiet: bool = False, **settings: Any) -> Path:
    """Search for an animat in the folder `out`, or go on with the search there. Returns the folder.

    Args:
        out: The search's folder. By default, `runs/METHOD-SEED`.
        quiet: Show no progress.
        **settings: `method` ("map-elites" or "random"), `genomes` (the budget), `seed`,
            `descriptors` ("ending" or "hands"), `patience`, and the task and the network as in
            `Config`. To go on, give the same ones or leave them out. Only `genomes` may differ.
    """
    if out is None:
        fresh = Search(**settings)
        out = f"runs/{fresh.method}-{fresh.seed}"
    folder = Path(out)
    check_installed(_plan(folder, settings)[0].method)  # so that bad input leaves no folder behind
    with claiming(folder):
        plan, state = _plan(folder, settings)
        model = fingerprint(plan)
        check_model(folder, plan.model or model, model)
        searcher = Searcher(plan.replace(model=model))
        if state:
            try:
                searcher.restore(state)
            except (KeyError, TypeError, ValueError):
                raise _STATE.damaged(folder / STATE_FILE) from None
        write_table(folder / SETTINGS_FILE, {"format": FORMAT} | searcher.settings.model_dump())
        _run(folder, searcher, Display(quiet))
    return folder


def _plan(folder: Path, asked: Table) -> tuple[Search, Arrays]:
    if not _SEARCH.holds(folder):
        return Search(**asked).replace(model=""), {}
    saved, path = read_settings(folder), folder / STATE_FILE
    plan = saved.replace(**asked)
    check_same(folder, saved, plan, ignore=["genomes"])
    if not path.exists():
        return plan, {}
    state = _STATE.read(path)
    if "settings" not in state or np.shape(state.get("tally", ())) != (2,):
        raise _STATE.damaged(path)
    check_same(folder, unpack(Search, state["settings"], path), plan, ignore=["genomes"])
    if (reached := int(state["tally"][0])) > plan.whole_genomes:
        check_goal(folder, "genomes", plan.genomes, reached)
    return plan, state


def _run(folder: Path, searcher: Searcher, display: Display) -> None:
    goal, timings = searcher.settings.whole_genomes, _timings_up_to(folder, searcher.genomes)
    seconds, saved_at = timings[-1][1], time.monotonic()
    with display.bar(goal, searcher.genomes) as bar:
        while searcher.genomes < goal:
            best, start = searcher.best, time.thread_time()
            searcher.advance()
            seconds += time.thread_time() - start
            is_due = time.monotonic() - saved_at >= _SAVE_SECONDS
            if is_due or searcher.best > best or searcher.genomes == goal:
                timings.append((searcher.genomes, seconds))
            if is_due:
                with unless_held():
                    _save(folder, searcher, timings)
                saved_at = time.monotonic()
            bar.set_postfix_str(f"{searcher.best:.2f} maps", refresh=False)
            bar.update(GENERATION)
        _save(folder, searcher, timings)


def _save(folder: Path, searcher: Searcher, timings: list[tuple[int, float]]) -> None:
    _write_rows(folder / TIMINGS_FILE, np.array(timings, _TIMING), "%d,%.3f")
    settings = pack(searcher.settings, exclude={"genomes"})
    _STATE.write(folder / STATE_FILE, {"settings": settings} | searcher.state())
    _write_rows(folder / CURVE_FILE, searcher.curve, "%d,%d,%.4f")
    searcher.champion.save(folder / CHAMPION_FILE)


def _write_rows(path: Path, rows: NDArray[np.void], formats: str) -> None:
    with replacing(path) as file:
        np.savetxt(file, rows, formats, header=",".join(rows.dtype.names or ()), comments="")


def _read_rows(path: Path, row: np.dtype[np.void]) -> NDArray[np.void]:
    def parse(cells: list[str]) -> NDArray[np.void]:
        return np.array(tuple(map(float, cells)), row)

    rows = np.fromiter(read_rows(path, row.names or (), parse), row)
    if not len(rows):
        raise InputError(f"{path}: has no row; delete it, and run the search's command again")
    return rows


def _timings_up_to(folder: Path, genomes: int) -> list[tuple[int, float]]:
    """Where the file is lost, the seconds from then on are unknown."""
    path = folder / TIMINGS_FILE
    rows = _read_rows(path, _TIMING).tolist() if genomes and path.exists() else []
    return [row for row in rows if row[0] <= genomes] or [(genomes, np.nan if genomes else 0.0)]


def read_settings(folder: Path) -> Search:
    table = _SEARCH.read(folder)
    with blaming(folder / SETTINGS_FILE):
        return Search(**as_stored(Search, table))


def read_curve(folder: Path) -> dict[str, NDArray[Any]]:
    """The columns of a search's curve, with its `cpu_seconds`."""
    curve = _read_rows(folder / CURVE_FILE, POINT)
    timings = np.array(_timings_up_to(folder, int(curve["genomes"][-1])), _TIMING)
    seconds = np.interp(curve["genomes"], timings["genomes"], timings["cpu_seconds"])
    return {name: curve[name] for name in POINT.names or ()} | {"cpu_seconds": seconds}


def fingerprint(settings: Search) -> str:
    """A digest of the world, and of how some fixed animats decide and play in it."""
    weights = aimless(256, _TRIAL_ANIMATS, settings.weight_count) / 128 - 1
    scores = score(weights, 1, settings, every_map=True)
    inputs, anatomy = aimless(2, _TRIAL_ANIMATS, 10), settings.anatomy_settings()
    outputs = np.stack([Animat(row, **anatomy).outputs(inputs) for row in weights[:8]])
    return digest([world_fingerprint(settings.task), outputs, scores.steps, scores.positions])
