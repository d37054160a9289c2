"""Posterior differences between results, and between the means of groups of results."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

# With more sides than this, each is compared with the first, and not with every other.
_MAX_PAIRED_COUNT = 8


def compute_group_draws(
    draws: Mapping[str, pd.DataFrame], groups: Mapping[str, Sequence[str]]
) -> dict[str, pd.DataFrame]:
    """Return draws of each group's mean over its networks, whose posteriors are independent."""
    return {
        group: pd.concat([draws[name] for name in names]).groupby(level=0).mean()
        for group, names in groups.items()
    }


def sample_population_means(
    members: Sequence[pd.DataFrame], rng: np.random.Generator
) -> np.ndarray:
    """Sample the mean of the normal population that two or more networks were drawn from.

    For each joint draw of the networks' values, this is Student's t posterior of their mean.
    """
    values = np.stack(members)
    standard_errors = values.std(axis=0, ddof=1) / np.sqrt(len(values))
    noise = rng.standard_t(len(values) - 1, standard_errors.shape)
    return values.mean(axis=0) + standard_errors * noise


def compute_differences(
    draws: Mapping[str, pd.DataFrame], groups: Mapping[str, Sequence[str]], rng: np.random.Generator
) -> pd.DataFrame:
    """Return one row per pair of groups and quantity. `Contrast.differences` has the columns."""
    means = compute_group_draws(draws, groups)
    populations = {
        group: sample_population_means([draws[name] for name in names], rng)
        for group, names in groups.items()
        if len(names) > 1
    }
    pairs = list(combinations(groups, 2))
    if len(groups) > _MAX_PAIRED_COUNT:
        pairs = pairs[: len(groups) - 1]
    tables = []
    for first, second in pairs:
        differences = means[second] - means[first]
        table = {
            "first": first,
            "second": second,
            "quantity": differences.columns,
            "first_mean": means[first].mean(),
            "second_mean": means[second].mean(),
            "difference": differences.mean(),
            "low": differences.quantile(0.025),
            "high": differences.quantile(0.975),
            "probability_higher": (differences > 0).mean(),
            "probability_lower": (differences < 0).mean(),
        }
        if first in populations and second in populations:
            low, high = np.quantile(
                populations[second] - populations[first], [0.025, 0.975], axis=0
            )
            table |= {"population_low": low, "population_high": high}
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)
