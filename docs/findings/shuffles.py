"""How often each rule of plan.md gives each verdict on shuffled data, where nothing differs."""

import contextlib
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import verdicts
from scipy import stats
from verdicts import CONFORMIST, POOLED, Groups

from evolution.analysis.groups import gather
from evolution.analysis.statistics import mean
from evolution.config import PUBLISHED_STRATEGIES
from evolution.study.reading import read_study

SHUFFLES = 1000
RANDOM = np.random.default_rng(0)


def dealt(samples: dict[str, Any]) -> dict[str, Any]:
    """Series or frames of the same sizes as these, with their members dealt out anew."""
    members = pd.concat(samples.values()).sample(frac=1, random_state=RANDOM)
    names = np.repeat(list(samples), [len(sample) for sample in samples.values()])
    return {name: members[names == name].reset_index(drop=True) for name in samples}


def shuffled(groups: Groups, names: Sequence[str], most: dict[str, int]) -> Groups:
    """Some conditions, each with its first `most` populations if given, their labels shuffled."""
    rows = dealt({name: groups[name].rows[: most.get(name)] for name in names})
    return {
        name: replace(groups[name], rows=each.assign(index=each.index))
        for name, each in rows.items()
    }


def capped_times(groups: Groups) -> None:
    """The withdrawn rule. SciPy rightly warns of the samples whose times all equal the cap."""
    times = (arrived.fillna(ends) for arrived, ends in verdicts.sides(groups, ("youngest",), 5))
    low, high = stats.ttest_ind(*times, equal_var=False).confidence_interval()
    verdicts.decide("youngest is slow to map 5 (withdrawn)", low > 0, high < 0)


def main() -> None:
    groups = {group.name: group for group in gather(read_study(verdicts.HERE / "study"))[0]}
    pooled = dict.fromkeys(PUBLISHED_STRATEGIES, POOLED)
    distance = verdicts.behaviour_distances(groups)
    distance = {name: distance[name][:POOLED] for name in (*CONFORMIST, "random", "noise-only")}
    success = verdicts.raft_success(groups)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for _ in range(SHUFFLES):
            verdicts.bridges(shuffled(groups, (*PUBLISHED_STRATEGIES, "none"), pooled))
            verdicts.ranking(shuffled(groups, PUBLISHED_STRATEGIES, {}))
            learners = shuffled(groups, PUBLISHED_STRATEGIES, pooled)
            capped_times(learners)
            verdicts.timing(learners)
            verdicts.conformity(dealt(distance))
            # This rule compares within populations, so its signs are shuffled.
            for when, (bare, taught) in success.items():
                gaps = (bare - taught / 2) * RANDOM.choice([-1, 1], len(bare))
                verdicts.below_zero(f"The raft lives in phenotypes, {when}", [mean(gaps)])
    given = Counter(line for line in printed.getvalue().splitlines() if line[:1].strip())
    for verdict, count in sorted(given.items()):
        print(f"{count / SHUFFLES:6.1%}  {verdict}")


if __name__ == "__main__":
    main()
