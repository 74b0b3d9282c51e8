"""Intervals and tests. Every interval is at 95%, and a population is one observation."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

PERMUTATIONS = 99_999
FIT_DRAWS = 19_999


class Estimate(NamedTuple):
    """A value and its 95% confidence interval. What the data cannot give is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def columns(self, name: str) -> dict[str, float]:
        """The three numbers as cells of a table's row."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def within(self, low: float, high: float) -> "Estimate":
        """The estimate with its interval cut to the values that are possible."""
        return Estimate(*np.clip(self, low, high).tolist())


class Independence(NamedTuple):
    """Pearson's chi-square test of a table of counts. NaN if there is nothing to compare."""

    chi_square: float = math.nan
    degrees_of_freedom: float = math.nan
    p: float = math.nan
    smallest_expected: float = math.nan
    """Below about 5, `p` is a poor approximation."""
    p_permutation: float = math.nan
    """From random tables with the same margins, so it holds for any counts."""


class Fit(NamedTuple):
    """How far apart two tables of ordered outcomes are, in percentage points."""

    misfit: Estimate
    by_chance: float
    """The mean misfit of samples of these sizes from one source."""
    p: float
    """The chance that such samples have this misfit or more."""


def rate(successes: int, trials: int) -> Estimate:
    """A proportion with Wilson's interval."""
    if not trials:
        return Estimate()
    low, high = stats.binomtest(int(successes), int(trials)).proportion_ci(method="wilson")
    return Estimate(float(successes / trials), float(low), float(high))


def rate_difference(first: tuple[int, int], second: tuple[int, int]) -> Estimate:
    """The first rate minus the second, each as (successes, trials), with Newcombe's interval."""
    a, b = rate(*first), rate(*second)
    difference = a.value - b.value
    return Estimate(
        difference,
        difference - math.hypot(a.value - a.low, b.high - b.value),
        difference + math.hypot(a.high - a.value, b.value - b.low),
    )


def mean(values: ArrayLike) -> Estimate:
    """The mean of the values that are not NaN, with Student's interval.

    Values that are all equal get no interval, since one of no width would claim certainty.
    """
    known = _known(values)
    if len(set(known)) < 2:
        return Estimate(*known[:1].tolist())
    centre = float(known.mean())
    margin = float(stats.t.ppf(0.975, len(known) - 1) * known.std(ddof=1) / math.sqrt(len(known)))
    return Estimate(centre, centre - margin, centre + margin)


def mean_difference(first: ArrayLike, second: ArrayLike) -> tuple[Estimate, float]:
    """The first mean minus the second with Welch's interval, and the p-value of his test.

    If either sample's values are all equal there is neither, since the test would take that
    sample's mean as certain.
    """
    a, b = _known(first), _known(second)
    difference = mean(a).value - mean(b).value
    if min(len(a), len(b)) < 2 or not (np.ptp(a) and np.ptp(b)):
        return Estimate(difference), math.nan
    test = stats.ttest_ind(a, b, equal_var=False)
    low, high = test.confidence_interval()
    return Estimate(difference, float(low), float(high)), float(test.pvalue)


def independence(counts: ArrayLike, seed: int = 0) -> Independence:
    """Test whether rows and columns are independent, leaving out those that are all zero."""
    table = np.asarray(counts)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Independence()
    test = stats.chi2_contingency(table, correction=False)
    shuffles = stats.MonteCarloMethod(n_resamples=PERMUTATIONS, batch=10_000, rng=seed)
    permuted = stats.chi2_contingency(table, correction=False, method=shuffles)
    return Independence(
        float(test.statistic),
        test.dof,
        float(test.pvalue),
        float(test.expected_freq.min()),
        float(permuted.pvalue),
    )


def rate_tests(first: tuple[int, int], second: tuple[int, int]) -> dict[str, float]:
    """P-values for two equal rates: chi-square without and with Yates's correction, and exact."""
    table = np.array([[successes, trials - successes] for successes, trials in (first, second)])
    tests = {"p_chi_square": math.nan, "p_yates": math.nan}
    if table.any(axis=0).all():
        tests["p_chi_square"] = float(stats.chi2_contingency(table, correction=False).pvalue)
        tests["p_yates"] = float(stats.chi2_contingency(table, correction=True).pvalue)
    return tests | {"p_fisher": float(stats.fisher_exact(table).pvalue)}


def fit(first: ArrayLike, second: ArrayLike, draws: int = FIT_DRAWS, seed: int = 0) -> Fit:
    """Compare two samples, each as counts with a row for each stratum and a column for each level.

    The misfit is the mean absolute difference of the shares that reach each level but the lowest.
    Its test deals each stratum's members out anew between the samples, so it holds at any size.
    Its interval is for the misfit of the samples' sources, and is wide unless that is near 0.
    """
    a, b = np.atleast_2d(first), np.atleast_2d(second)
    random = np.random.default_rng(seed)
    misfit = float(np.abs(_reaching(a) - _reaching(b)).mean())

    strata = zip(a + b, a.sum(axis=1), strict=True)
    dealt = np.stack([random.multivariate_hypergeometric(*each, draws) for each in strata], axis=1)
    by_chance = np.abs(_reaching(dealt) - _reaching(a + b - dealt)).mean(axis=(1, 2))
    p = (1 + np.sum(by_chance >= misfit - 1e-9)) / (1 + draws)

    def sampling_errors(counts: NDArray[Any]) -> NDArray[Any]:
        # Half a member more at each level, as a level that was never seen is not impossible.
        shares = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
        drawn = random.multinomial(counts.sum(axis=1), shares, (draws, len(counts)))
        return np.asarray(_reaching(drawn) - _reaching(shares))

    # A plain bootstrap would never cover 0. Errors can raise a misfit by the mean of their sizes,
    # where the sources agree, but lower it only by their mean along the true differences' signs.
    errors = sampling_errors(a) - sampling_errors(b)
    raised = float(np.quantile(np.abs(errors).mean(axis=(1, 2)), 0.975))
    lowered = float(np.quantile(np.abs(errors.mean(axis=(1, 2))), 0.95))
    estimate = Estimate(misfit, misfit - raised, misfit + lowered).within(0, 100)
    return Fit(estimate, float(by_chance.mean()), float(p))


def _reaching(counts: NDArray[Any]) -> NDArray[Any]:
    """The percentage at or above each level but the lowest, along the last axis."""
    below = counts.cumsum(axis=-1)
    return np.asarray(100 - 100 * below[..., :-1] / below[..., -1:])


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """P-values corrected for the number of tests, by Holm's method. A NaN counts as no test."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: len(_known(p))]
    corrected = np.full_like(p, math.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)


def kaplan_meier(times: ArrayLike, ends: ArrayLike) -> pd.DataFrame:
    """The `share` that have arrived by each `tournament`, with a pointwise log-log interval.

    A time of NaN means that the population had not arrived when its run came to its end.
    """
    curve = stats.ecdf(_censored(times, ends)).cdf
    # The interval is NaN where the share is 0 or 1, and SciPy warns of that.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        interval: Any = curve.confidence_interval(method="log-log")  # its stub is wrong
    return pd.DataFrame(
        {
            "tournament": curve.quantiles,
            "share": curve.probabilities,
            "share_low": interval.low.probabilities,
            "share_high": interval.high.probabilities,
        }
    )


def log_rank(first: tuple[ArrayLike, ArrayLike], second: tuple[ArrayLike, ArrayLike]) -> float:
    """The p-value for two equal Kaplan-Meier curves, each given as (times, ends)."""
    with np.errstate(invalid="ignore", divide="ignore"):  # NaN if nobody arrives
        return float(stats.logrank(_censored(*first), _censored(*second)).pvalue)


def _censored(times: ArrayLike, ends: ArrayLike) -> "stats.CensoredData[np.float64]":
    arrivals = np.asarray(times, dtype=float)
    never = np.isnan(arrivals)
    return stats.CensoredData.right_censored(np.where(never, ends, arrivals), never)


def _known(values: ArrayLike) -> NDArray[np.float64]:
    numbers = np.asarray(values, dtype=float)
    return np.extract(~np.isnan(numbers), numbers)
