"""Study folders with invented results, for testing the report without evolving anything."""

import numpy as np
import pandas as pd
from animats import BRIDGE_BUILDER, FORAGER, RAFT_BUILDER

from evolution import Animat
from evolution.records import record_dtype
from evolution.study.store.run_settings import STUDY_FILE, SUMMARY_FILE, population_seed, run_path
from evolution.study.store.settings_files import write_conditions
from evolution.study.store.summary import COLUMNS, MAP_NUMBERS


def made_up_row(condition, index, highest_map, tournaments=2_000_000, **cells):
    row = dict.fromkeys(COLUMNS) | {"condition": condition, "index": index, "seed": index}
    row |= {"tournaments": tournaments, "highest_map": highest_map}
    for number in MAP_NUMBERS:
        won = 0.8 * (number <= highest_map)
        by_raft = won * (highest_map == 5 and number > 1)
        time = tournaments * number // 10 + index if won else None
        row |= {f"reached_{number}": time, f"achieved_{number}": time, f"champion_{number}": won}
        row |= {f"population_{number}": won / 2, f"population_raft_{number}": by_raft / 2}
        row |= {f"genotype_{number}": won / 4, f"genotype_raft_{number}": by_raft / 4}
    return row | cells


def write_rows(path, rows):
    pd.DataFrame(rows, dtype=object).to_csv(path, index=False)
    return path


def made_up_history(condition, rng):
    records = condition.tournaments // condition.record_interval
    history = pd.DataFrame(np.zeros(records, record_dtype(condition)))
    for column, kind in history.dtypes.items():
        history[column] = rng.integers(1, 5, records) if kind.kind == "i" else rng.random(records)
    history[history.filter(regex="(type|behaviour)_variety").columns] += 90
    history["tournament"] = np.arange(1, records + 1) * condition.record_interval
    return history


def write_study(folder, conditions):
    """A finished study of `Condition`s by name. A population's highest map is its index mod 6."""
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    write_conditions(folder / STUDY_FILE, conditions)
    rows = []
    for name, condition in conditions.items():
        history = made_up_history(condition, rng).to_csv(index=False, float_format="%.9g")
        for index in condition.indices:
            run, highest = run_path(folder, name, index), min(index % 6, condition.map_count)
            run.mkdir(parents=True)
            (run / "history.csv").write_text(history)
            weights = FORAGER if highest < 2 else BRIDGE_BUILDER if highest < 5 else RAFT_BUILDER
            Animat(weights, task=condition.task).save(run / "champion.json")
            seed = population_seed(condition.seed, name, index)
            row = made_up_row(name, index, highest, condition.tournaments, seed=seed)
            if 0 < (stop := condition.stop_at_map) <= highest:
                row = made_up_row(name, index, stop, condition.tournaments, seed=seed)
                row["tournaments"] = row[f"achieved_{stop}"] + 100
            rows.append(row)
    write_rows(folder / SUMMARY_FILE, rows)
    return folder
