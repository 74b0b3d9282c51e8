"""Apply the tests of plan.md to `study/`, print the numbers, and draw the page's figures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from follow_ups import RESTARTS

from evolution.analysis import tables
from evolution.analysis.figures import culture, outcomes, variety
from evolution.analysis.groups import Group, gather
from evolution.analysis.statistics import (
    Estimate,
    log_rank,
    mean,
    mean_difference,
    rate,
    rate_difference,
    rate_tests,
)
from evolution.analysis.style import styled
from evolution.config import PUBLISHED_STRATEGIES
from evolution.study.reading import read_study

HERE = Path(__file__).parent
POOLED = 20
"""A pool takes this many populations of each condition, so that the large ones weigh no more."""
SETTLED = 100_000
"""Tournaments at map 4, after which a population counts as settled on bridges."""
SOCIAL = (*PUBLISHED_STRATEGIES, "mix")
CONFORMIST = ("best-parent", "fittest", "oldest")
UNDECIDED = "too few populations to tell"

Groups = dict[str, Group]


def pool(groups: Groups, names: Sequence[str]) -> Group:
    """Several conditions as one group, with their summary rows alone."""
    rows = pd.concat(groups[name].rows for name in names)
    rows = rows[rows["index"] < POOLED]
    return replace(groups[names[0]], name="pool", settings=None, rows=rows, histories={})


def show(label: str, estimate: Estimate, form: str = ".1%") -> Estimate:
    print("  {}: {} ({} to {})".format(label, *(format(number, form) for number in estimate)))
    return estimate


def show_rate(label: str, count: tuple[int, int]) -> Estimate:
    return show(f"{label}, {count[0]} of {count[1]}", rate(*count))


def decide(claim: str, holds: bool, fails: bool) -> None:
    print(f"{claim}: {'holds' if holds else 'fails' if fails else UNDECIDED}\n")


def below_zero(claim: str, estimates: list[Estimate]) -> None:
    decide(claim, all(each.high < 0 for each in estimates), any(each.low > 0 for each in estimates))


def rafts(groups: Groups) -> None:
    rates = {name: show_rate(f"map 5, {name}", each.achieving(5)) for name, each in groups.items()}
    able = {name: int((each.rows["champion_5"] >= 0.5).sum()) for name, each in groups.items()}
    print(f"  final champions that win half of map 5: {able}")
    published = tables.published_counts().iloc[-1] / 100
    never = [name for name in PUBLISHED_STRATEGIES if not rates[name].value]
    ruled_out = any(rates[name].high < published[name] for name in never)
    decide("Every strategy can reach and keep map 5", not never, ruled_out)

    none = groups["none"].achieving(5)
    for name, group in ("best-parent", groups["best-parent"]), ("learners", learners(groups)):
        p = rate_tests(group.achieving(5), none)["p_fisher"]
        label = f"not planned: {name} minus none, p = {p:.3f}"
        show(label, rate_difference(group.achieving(5), none))
    pairs = tables.rate_pairs(tables.highest_counts(list(groups.values())))
    holm = pairs.set_index(["first", "second"])["p_holm"]["best-parent", "none"]
    print(f"  best-parent against none, after Holm over {len(pairs)} pairs: p = {holm:.2f}")
    holds = not none[0] and rates["none"].high < 0.05
    decide("Evolution alone never does", holds, bool(none[0] and able["none"]))


def learners(groups: Groups) -> Group:
    return pool(groups, PUBLISHED_STRATEGIES)


def bridges(groups: Groups) -> None:
    gaps = []
    for number in 2, 3, 4:
        taught, none = learners(groups).achieving(number), groups["none"].achieving(number)
        label = f"map {number}, learners {taught} minus none {none}"
        gaps.append(show(label, rate_difference(taught, none)))
    worse, level = all(gap.high < 0 for gap in gaps), any(gap.low > -0.1 for gap in gaps)
    decide("Learners are worse at maps 2 to 4", worse, level)


def ranking(groups: Groups) -> None:
    five = [groups[name] for name in PUBLISHED_STRATEGIES]
    best, *others = sorted(five, key=lambda group: -rate(*group.achieving(5)).value)
    leads = [
        show(f"{best.name} minus {it.name}", rate_difference(best.achieving(5), it.achieving(5)))
        for it in others
    ]
    clear = all(lead.low > 0 for lead in leads)
    decide("No strategy is clearly best", not clear and leads[0].high < 0.2, clear)


def dependence(groups: Groups) -> None:
    five = [groups[name] for name in PUBLISHED_STRATEGIES]
    tests = tables.independence_table({"the five": tables.highest_counts(five)})
    print(tests.round(4).to_string())
    p = tests.set_index("outcome")["p_permutation"]["highest map, 0 to 5"]
    decide("The highest map depends on the strategy", p < 0.05, False)


def sides(groups: Groups, names: tuple[str, ...], number: int) -> list[tuple[pd.Series, pd.Series]]:
    """The arrivals at a map of some published strategies, and of the rest."""
    rest = [name for name in PUBLISHED_STRATEGIES if name not in names]
    return [pool(groups, side).arrivals(number) for side in (names, rest)]


def first_and_last(groups: Groups) -> None:
    """The plan's rule for these claims is invalid (see shuffles.py), so they get no verdict."""
    print("  earliest:", learners(groups).rows.groupby("condition")["achieved_5"].min().to_dict())
    for name, claim in ("best-parent", "is first"), ("youngest", "is slow"):
        print(f"  not planned: log-rank p = {log_rank(*sides(groups, (name,), 5)):.2f}")
        print(f"{name} {claim} to map 5: no verdict\n")


def timing(groups: Groups) -> None:
    gaps = []
    for number in 4, 5:
        (theirs, _), (rest, _) = sides(groups, ("random", "oldest"), number)
        label = f"map {number}, random and oldest minus the rest"
        gaps.append(show(label, mean_difference(theirs, rest)[0], ",.0f"))
    below_zero("random and oldest are quickest on average", gaps)


def raft_success(groups: Groups) -> dict[str, tuple[pd.Series, pd.Series]]:
    """At two moments, the share of map 5 that bare genotypes win, and that phenotypes do."""
    final = pd.concat(each.rows for each in culture.achievers([groups[name] for name in SOCIAL]))
    social = social_restarts()
    return {
        "at the achievement": (social["genotypes"], social["phenotypes"]),
        "at the end": (final["genotype_5"], final["population_5"]),
    }


def social_restarts() -> pd.DataFrame:
    restarts = pd.read_csv(HERE / "restarts.csv")
    return restarts[restarts["condition"].isin(SOCIAL)]


def genes(groups: Groups) -> None:
    social = social_restarts()
    for when, (bare, taught) in raft_success(groups).items():
        show(f"{len(bare)} populations, phenotypes", mean(taught).within(0, 1))
        show("genotypes", mean(bare).within(0, 1))
        gap = show("genotypes minus half of phenotypes", mean(bare - taught / 2))
        below_zero(f"The raft lives in phenotypes and not in genes, {when}", [gap])
    for name in RESTARTS:
        show_rate(f"kept, {name}", (social[f"{name}_kept"].sum(), len(social)))
        show_rate("  kept by most animats", ((social[f"{name}_success"] >= 0.5).sum(), len(social)))
        show("  early success", mean(social[f"{name}_early"]).within(0, 1))
        show("  success", mean(social[f"{name}_success"]).within(0, 1))
    print()


def escapes(groups: Groups) -> None:
    """Not planned: rafts among the populations that had settled on bridges."""
    for name, group in groups.items():
        bridge, _ = group.arrivals(4)
        raft, ends = group.arrivals(5)
        rafted = raft[raft.fillna(ends) - bridge > SETTLED].notna()
        print(f"  rafts after bridges, {name}: {rafted.sum()} of {len(rafted)}")
    print()


def distances() -> None:
    rows = pd.read_csv(HERE / "distances.csv")
    print("From an earlier champion to the first raft builder, under none")
    print(rows[rows["builder_raft"] >= 0.5].to_string(index=False), end="\n\n")


def behaviour_distances(groups: Groups) -> dict[str, pd.Series]:
    return {name: variety.late_means(g, "behaviour_distance") for name, g in groups.items()}


def conformity(distance: dict[str, pd.Series]) -> None:
    for name, sample in distance.items():
        show(f"behaviour_distance, {name}", mean(sample), ".2%")
    pooled = pd.concat(distance[name][distance[name].index < POOLED] for name in CONFORMIST)
    gap, alone = (
        show(f"conformists minus {name}", mean_difference(pooled, distance[name])[0], ".2%")
        for name in ("random", "noise-only")
    )
    below_zero("Conformist teachers reduce behavioural variety, against random teachers", [gap])
    below_zero("Conformist teachers reduce behavioural variety, against no teacher", [alone])


def draw(groups: list[Group]) -> None:
    with styled():
        figures = {
            "achieved": outcomes.achievement_figure(groups, tables.achievement_table(groups)),
            "times": outcomes.kaplan_meier_figure(groups, tables.kaplan_meier_table(groups)),
            "genes": culture.skill_figure(groups),
            "variety": variety.variety_figure(groups, variety.HEADLINES),
        }
        for name, figure in figures.items():
            figure.savefig(HERE / f"{name}.png", dpi=150)


def main() -> None:
    study = read_study(HERE / "study")
    groups = {group.name: group for group in gather(study)[0]}
    print(f"{len(study.summary)} of {sum(study.planned.values())} populations, by highest map")
    print(tables.highest_counts(list(groups.values())).T, end="\n\n")
    print(tables.misfit_table(list(groups.values())).round(5).to_string(), end="\n\n")
    for test in rafts, bridges, ranking, dependence, first_and_last, timing, genes, escapes:
        test(groups)
    conformity(behaviour_distances(groups))
    distances()
    draw(list(groups.values()))


if __name__ == "__main__":
    main()
