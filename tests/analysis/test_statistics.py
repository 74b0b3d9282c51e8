import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution.analysis import statistics, tables


def test_the_published_table_gives_the_recomputed_tests():
    tests = tables.independence_table({"published": tables.published_counts()})
    assert [float(f"{p:.4g}") for p in tests["p"]] == [0.1316, 0.04733, 0.1498]
    assert tests["degrees_of_freedom"].tolist() == [4, 16, 20]
    assert tests["p_permutation"].to_numpy() == pytest.approx(tests["p"], abs=0.015)


def test_only_fittest_and_oldest_differ_in_the_published_table_and_not_after_correction():
    pairs = tables.rate_pairs(tables.published_counts())
    (pair,) = pairs[pairs["p_chi_square"] < 0.05].to_dict("records")
    assert (pair["first"], pair["second"]) == ("fittest", "oldest")
    assert (round(pair["p_yates"], 4), round(pair["p_chi_square"], 4)) == (0.0339, 0.0184)
    assert pair["p_holm"] == pytest.approx(10 * pair["p_fisher"])
    assert pairs["p_holm"].min() > 0.05


def test_intervals_match_newcombes_worked_examples():
    assert statistics.rate(81, 263)[1:] == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert statistics.rate(0, 20) == pytest.approx((0, 0, 0.1611), abs=5e-5)
    difference = statistics.rate_difference((56, 70), (48, 80))
    assert difference == pytest.approx((0.2, 0.0524, 0.3339), abs=5e-5)


rates = st.integers(1, 200).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(rates, rates)
def test_a_difference_of_rates_lies_in_its_interval_and_mirrors(first, second):
    value, low, high = statistics.rate_difference(first, second)
    assert -1 - 1e-12 <= low <= value <= high <= 1 + 1e-12
    assert statistics.rate_difference(second, first) == pytest.approx((-value, -high, -low))


def test_the_permutation_test_is_seeded_and_right_for_small_counts():
    test = statistics.independence([[3, 0], [0, 3], [0, 0]])
    assert test.p < 0.02
    assert test.p_permutation == pytest.approx(2 / math.comb(6, 3), abs=0.004)
    assert test == statistics.independence([[3, 0], [0, 3]])


def test_what_cannot_be_tested_is_nan():
    assert math.isnan(statistics.independence([[0, 0], [5, 7]]).p)
    assert math.isnan(statistics.rate_tests((0, 5), (0, 7))["p_yates"])
    assert math.isnan(statistics.mean([3]).low)
    assert math.isnan(statistics.mean([np.nan]).value)
    assert math.isnan(statistics.mean_difference([1, 1], [2, 2])[1])
    assert math.isnan(statistics.log_rank(([np.nan], [9]), ([np.nan], [9])))


def test_means_have_students_and_welchs_intervals():
    assert statistics.mean([1, 2, 3, np.nan]) == pytest.approx((2, -0.4841, 4.4841), abs=1e-4)
    # The standard error is sqrt(2/3), with 4 degrees of freedom.
    difference, p = statistics.mean_difference([2, 3, 4], [1, 2, 3])
    assert (*difference, p) == pytest.approx((1, -1.2670, 3.2670, 0.2879), abs=1e-4)


def test_times_that_all_equal_the_cap_get_no_interval_and_no_test():
    (value, low, high), p = statistics.mean_difference([100] * 20, [10] * 10 + [100] * 70)
    assert value == 11.25
    assert np.isnan([low, high, p]).all()


def test_the_log_rank_test_matches_a_worked_example():
    # At times 1, 2, 3 and 5 the first group has 3 of 6, 2 of 5, 2 of 4 and 0 of 2 at risk. It has 2
    # arrivals where 1/2 + 2/5 + 1/2 are expected, with a variance of 1/4 + 6/25 + 1/4.
    first, second = ([1, 3, np.nan], [9, 9, 4]), ([2, 5, np.nan], [9, 9, 9])
    z = (2 - 1.4) / math.sqrt(0.74)
    assert statistics.log_rank(first, second) == pytest.approx(math.erfc(z / math.sqrt(2)))


def test_holm_steps_down_and_passes_over_nan():
    corrected = statistics.holm([0.04, np.nan, 0.01, 0.03, 0.9])
    assert corrected == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True)


def test_kaplan_meier_keeps_a_population_at_risk_only_until_its_run_ends():
    curve = statistics.kaplan_meier([10, np.nan, 30, np.nan], [40, 20, 40, 40])
    assert curve["tournament"].tolist() == [10, 20, 30, 40]
    assert curve["share"].tolist() == pytest.approx([0.25, 0.25, 0.625, 0.625])
    assert ((curve["share_low"] < curve["share"]) & (curve["share"] < curve["share_high"])).all()
