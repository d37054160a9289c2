"""What a discovery says, as sentences."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from netsbi.inference.discovery.bins import MIN_EDGE_SHARE
from netsbi.inference.discovery.reduction import Reduction
from netsbi.inference.discovery.schema import Interval, MechanismSummary
from netsbi.inference.findings import describe_test
from netsbi.inference.schema import InferenceSummary
from netsbi.rendering.numbers import format_interval, format_significant

CAUSALITY_CAVEAT = (
    "A mechanism that reproduces a network is not proven to have made it: another one, which the "
    "library may lack, can leave the same structure."
)
_UNCERTAIN_PROBABILITIES = (0.1, 0.9)
_MAX_CONFOUNDED_CORRELATION = -0.2


def describe_verdict(summary: InferenceSummary, is_typical: bool) -> str:
    """Return the first lines of the output, given the predictive check in `summary`."""
    if not summary.converged:
        return (
            "NOT CONVERGED: graphs from the posterior do not match the network's size, so there is "
            "no verdict, and the probabilities are unreliable. Train for this network with more "
            "--simulations."
        )
    test = describe_test(fits=summary.fits, p_value=summary.p_value)
    if not summary.fits:
        return (
            f"MISFIT: the library's mechanisms do not reproduce this network ({test}). "
            "Their probabilities are no evidence of how it grew."
        )
    verdict = f"The library's mechanisms can produce a network like this one ({test})."
    if is_typical:
        return verdict
    return (
        f"{verdict} Its finer structure is unlike that of the simulations, so it was given less "
        "weight, and the probabilities are approximate."
    )


def find_confounded_pairs(
    mechanisms: Mapping[str, MechanismSummary], weights: pd.DataFrame
) -> list[list[str]]:
    """Return the pairs of uncertain mechanisms whose posterior `weights` replace each other."""
    low, high = _UNCERTAIN_PROBABILITIES
    names = [name for name, row in mechanisms.items() if low <= row.probability <= high]
    correlations = weights[names].corr().to_numpy()
    return [
        [names[first], names[second]]
        for first, second in combinations(range(len(names)), 2)
        if correlations[first, second] <= _MAX_CONFOUNDED_CORRELATION
    ]


def describe_findings(
    confounded_pairs: Sequence[Sequence[str]],
    weights: pd.DataFrame,
    household_size: Interval | None,
    reduction: Reduction,
) -> list[str]:
    """Return sentences on the household size, the confounded pairs and the smallest mixture."""
    sentences = []
    if household_size:
        sentences.append(
            f"The households' mean size is {format_significant(household_size.median)} "
            f"(95%: {format_interval(household_size.low, household_size.high)})."
        )
    for first, second in confounded_pairs:
        probability = np.mean(weights[[first, second]].max(axis=1) >= MIN_EDGE_SHARE)
        sentences.append(
            f"{first} and {second} cannot be told apart for this network. At least one of them is "
            f"present with probability {probability:.2f}."
        )
    names = ", ".join(reduction.mechanism_names)
    if reduction.fits:
        sentences.append(f"The smallest mixture found to fit, in model.toml, has {names}.")
    else:
        sentences.append(f"No small mixture was found to fit. model.toml has {names}.")
    return sentences
