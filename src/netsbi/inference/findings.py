"""The verdict and the findings of an inference, as sentences."""

import shlex
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from netsbi.evaluation.predictive import MISFIT_LEVEL, PredictiveCheckResult
from netsbi.inference.schema import AttachmentSummary
from netsbi.priors.parameter import Parameter
from netsbi.priors.prior import Prior
from netsbi.rendering.numbers import format_interval, format_p_value, format_significant

# A parameter is unidentified if both hold.
_UNIDENTIFIED_WIDTH_RATIO = 0.7  # The 95% interval is at least this fraction of the prior's.
_UNIDENTIFIED_CDF_DISTANCE = 0.2  # The posterior's CDF is within this distance of the prior's.
_DOMINANCE_PROBABILITY = 0.9  # With which a weight must be the largest, to be called so.

CONVERGENCE_ADVICE = (
    "Repeat the run with more --simulations, or with the default budget and rounds."
)


def describe_test(*, fits: bool, p_value: float) -> str:
    """Return the test that decided a predictive check, given the overall test's `p_value`."""
    if not fits and p_value > MISFIT_LEVEL:
        return "a structural statistic is outside its 99.6% interval"
    return f"overall test: {format_p_value(p_value)}"


def describe_verdict(
    model_name: str, check: PredictiveCheckResult, convergence_failures: Sequence[str]
) -> str:
    """Return the first line of the output. An unconverged run gives no verdict on the model."""
    if convergence_failures:
        return (
            f"NOT CONVERGED: in the last round, {'; '.join(convergence_failures)}. The estimates "
            f"are unreliable, and there is no verdict on the model {model_name}. "
            f"{CONVERGENCE_ADVICE}"
        )
    test = describe_test(fits=check.fits, p_value=check.p_value)
    if check.fits:
        return f"The model {model_name} can produce a network like this one ({test})."
    return (
        f"MISFIT: the model {model_name} does not reproduce this network ({test}). "
        "Its estimates are no evidence of how the network grew."
    )


def suggest_discovery(cli_arguments: Sequence[str]) -> str:
    """Return the next step after a misfit, given `Network.cli_arguments`."""
    command = "netsbi.discover(network)"
    if cli_arguments:
        command = shlex.join(["netsbi", "discover", *cli_arguments, "--out", "discovery"])
    return f"To search for mechanisms that do fit, run: {command}"


def find_unidentified_parameters(
    draws: pd.DataFrame, prior_draws: pd.DataFrame, width_ratios: pd.Series
) -> list[str]:
    """Return the parameters whose posterior is neither much narrower than the prior nor shifted."""
    levels = np.linspace(0.01, 0.99, 99)
    names = []
    for name in draws.columns:
        posterior_cdf = np.mean(
            draws[[name]].to_numpy() <= prior_draws[name].quantile(levels).to_numpy(), axis=0
        )
        is_unshifted = np.abs(posterior_cdf - levels).max() < _UNIDENTIFIED_CDF_DISTANCE
        if is_unshifted and width_ratios[name] > _UNIDENTIFIED_WIDTH_RATIO:
            names.append(name)
    return names


def describe_findings(
    prior: Prior,
    parameters: Sequence[Parameter],
    draws: pd.DataFrame,
    unidentified_parameters: Sequence[str],
) -> list[str]:
    """Return one sentence per scalar parameter and per weight vector."""
    descriptions = {parameter.name: parameter.description for parameter in parameters}

    def describe_estimate(name: str) -> str:
        median, low, high = draws[name].quantile([0.5, 0.025, 0.975])
        return f"{format_significant(median)} (95%: {format_interval(low, high)})"

    def describe_parameter(name: str) -> str:
        description = descriptions[name]
        return name if description in ("", name) else f"{name}, {description},"

    sentences = []
    for component in prior:
        names = list(component.names)
        if len(names) == 1:
            if names[0] not in unidentified_parameters:
                sentences.append(
                    f"{describe_parameter(names[0])} is {describe_estimate(names[0])}."
                )
            continue
        probabilities = draws[names].idxmax(axis=1).value_counts(normalize=True)
        if probabilities.max() >= _DOMINANCE_PROBABILITY:
            name = str(probabilities.idxmax())
            sentences.append(
                f"{describe_parameter(name)} is the largest of its weights: "
                f"{describe_estimate(name)}."
            )
        else:
            sentences.append(f"None of {', '.join(names)} is clearly the largest.")
    if unidentified_parameters:
        sentences.append(f"The network says little about {', '.join(unidentified_parameters)}.")
    return sentences


def describe_attachment(attachment: AttachmentSummary | None) -> list[str]:
    """Return a sentence on the attachment exponent, if there is one."""
    if attachment is None:
        return []
    sentence = (
        f"The posterior implies an attachment exponent of {attachment.exponent:.2f} "
        f"(95%: {attachment.low:.2f} to {attachment.high:.2f})."
    )
    if attachment.observed is not None:
        sentence += (
            f" The network's times give {attachment.observed:.2f} ± {attachment.observed_se:.2f}."
        )
    return [sentence]


def describe_latent_homophily(parameter_names: Collection[str]) -> list[str]:
    """Return a caveat if the parameters include that of the mechanism `homophily`."""
    if "choosiness" not in parameter_names:
        return []
    return [
        "The mechanism homophily is latent: it links by hidden positions, not by any observed "
        "attribute. --homophily NAME tests an attribute."
    ]


def describe_ignored_columns(method_name: str, ignored_columns: Sequence[str]) -> list[str]:
    """Return a caveat if the method left some of the network's columns unused."""
    if not ignored_columns:
        return []
    return [
        f"The method {method_name} ignores {' and '.join(ignored_columns)}, so only the predictive "
        "check saw them. motif-flow uses them."
    ]
