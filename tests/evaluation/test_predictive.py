"""The overall predictive test."""

import numpy as np
import pytest
from scipy import stats

from netsbi.evaluation.predictive import MISFIT_LEVEL, STATISTIC_LABELS, run_global_rank_test
from netsbi.features.check_statistics import CHECK_STATISTICS

NAMES = [f"statistic_{index}" for index in range(20)]


def test_every_built_in_statistic_has_a_label():
    assert set(CHECK_STATISTICS) <= set(STATISTIC_LABELS)


def test_exchangeable_rows_fail_at_the_stated_level():
    rng = np.random.default_rng(0)
    table = np.hstack([rng.normal(size=(401, 15)), rng.poisson(0.5, (401, 5))])
    failures = [
        not run_global_rank_test(table[row], np.delete(table, row, axis=0), NAMES).fits
        for row in range(len(table))
    ]
    assert 0 < np.mean(failures) <= MISFIT_LEVEL + 1 / len(table)


@pytest.mark.parametrize("graph_count", [100, 400, 2000])
def test_a_statistic_far_outside_fails_with_any_number_of_graphs(graph_count):
    predicted = np.random.default_rng(0).normal(size=(graph_count, 20))
    # Each of these rare events has the largest possible deviation in SDs.
    predicted[:, 1:] = np.eye(graph_count, 19)
    observed = np.zeros(20)
    observed[0] = 8
    result = run_global_rank_test(observed, predicted, NAMES)
    assert not result.fits
    assert [text.partition(":")[0] for text in result.describe_failures()] == ["statistic_0"]


@pytest.mark.parametrize(("value", "fits"), [(1, True), (2, False)])
def test_a_constant_statistic_fails_only_if_the_network_differs(value, fits):
    predicted = np.random.default_rng(0).normal(size=(400, 20))
    predicted[:, 0] = 1
    observed = np.zeros(20)
    observed[0] = value
    result = run_global_rank_test(observed, predicted, NAMES)
    assert result.fits == fits
    failures = [text.partition(" than")[0] for text in result.describe_failures()]
    assert failures == ([] if fits else ["statistic_0: 2 in the network is higher"])


@pytest.mark.parametrize(("name", "fits"), [("modularity", False), ("triangles", True)])
def test_a_structural_statistic_must_lie_within_its_own_interval(name, fits):
    predicted = np.random.default_rng(0).normal(size=(2000, 20))
    observed = np.zeros(20)
    observed[0] = np.quantile(predicted[:, 0], 0.999)
    result = run_global_rank_test(observed, predicted, [name, *NAMES[1:]])
    assert result.p_value > MISFIT_LEVEL
    assert result.fits == fits


def test_p_values_are_uniform_for_correlated_statistics():
    rng = np.random.default_rng(0)
    mixing = np.eye(len(NAMES)) + 0.5
    tables = (rng.standard_normal((200, len(NAMES))) @ mixing for _ in range(500))
    p_values = np.array(
        [run_global_rank_test(table[0], table[1:], NAMES).p_value for table in tables]
    )
    assert stats.kstest(p_values, "uniform").pvalue > 0.001
    assert np.mean(p_values <= 0.01) < 0.025
