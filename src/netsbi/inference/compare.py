"""`netsbi compare`: the posterior probability of each of several models for one network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import special

from netsbi._utils.devices import require_device
from netsbi._utils.threads import limit_threads
from netsbi.errors import InputError
from netsbi.evaluation.calibration import compute_reliability
from netsbi.inference.assessment import (
    RunContext,
    UserChecks,
    assess_estimate,
    resolve_user_checks,
)
from netsbi.inference.cache import load_or_compute
from netsbi.inference.column_options import prepare_models
from netsbi.inference.command import format_call, get_model_argument
from netsbi.inference.comparison import (
    MODELS_FILE,
    Comparison,
    ComparisonDiagnostics,
    format_probability,
    get_model_directory_name,
)
from netsbi.inference.config import InferenceConfig
from netsbi.inference.estimate import EvidenceEstimate
from netsbi.inference.findings import CONVERGENCE_ADVICE
from netsbi.inference.problem import ModelOrSpec, Problem
from netsbi.inference.result import POSTERIOR_FILE, Inference
from netsbi.inference.result_base import COMMON_FILES, DIAGNOSTICS_FILE, reserve_output
from netsbi.inference.schema import ComparisonSummary
from netsbi.readers.options import ReadKeywords
from netsbi.readers.read import read_network
from netsbi.simulators.observation.steps import ObservationSettings
from netsbi.simulators.sampling import Stream, create_rng

_DEFAULT_BUDGET_FRACTION = 2 / 3  # Per model, of the default budget of `infer`.
_MIN_CLASS_PROBABILITY = 1e-3  # A classifier cannot measure smaller probabilities.


def compare(
    network: object,
    models: Sequence[ModelOrSpec],
    *,
    simulations: int | None = None,
    seed: int = 0,
    observe: ObservationSettings | None = None,
    checks: UserChecks | None = None,
    out: Path | str | None = None,
    jobs: int | None = None,
    device: str | None = None,
    command: str = "",
    **read_options: Unpack[ReadKeywords],
) -> Comparison:
    """Estimate the posterior probability of each model, with equal prior probabilities.

    Args:
        network: Anything that `read_network` accepts.
        models: Two or more models with distinct names, each in a form that `infer` accepts.
        simulations: A fixed budget per model. By default it follows the network's size.
        seed: The same seed gives the same result.
        observe: Observation steps for all models, as in `infer`.
        checks: Further statistics for the predictive checks, as in `infer`.
        out: A directory to save the result in.
        jobs: The number of threads. By default, all cores.
        device: `cpu` or `cuda`. By default, a GPU if there is a usable one.
        command: The command that the report shows. By default, this call.
        **read_options: The options of `read_network`. With `directed`, `homophily`,
            `attractiveness` or waves, all mixtures gain those mechanisms, unless one lists some.

    Returns:
        The probabilities, and each model's posterior and verdict.

    Raises:
        InputError: An argument is invalid, or `out` cannot be written without losing a file.
    """
    models = [models] if isinstance(models, str) else list(models)
    observed_network, run_models = prepare_models(read_network(network, **read_options), models)
    problems = [
        Problem.from_network(observed_network, item, observe=observe) for item in run_models
    ]
    _require_comparable(problems)
    config = InferenceConfig.from_options(
        problems[0].size, simulations, rounds=None, default_fraction=_DEFAULT_BUDGET_FRACTION
    )
    rng = create_rng(seed, Stream.INFER)
    require_device(device)
    options = {
        "models": [get_model_argument(model) for model in models],
        "simulations": simulations,
        "seed": seed,
        "observe": observe,
        "checks": checks,
        "device": device,
    }
    context = RunContext(
        network=observed_network,
        method_name="motif-flow",
        seed=seed,
        observe=observe or {},
        user_checks=resolve_user_checks(checks, problems[0]),
        command=command or format_call("compare", network, options | dict(read_options)),
    )
    model_files = [
        f"{get_model_directory_name(problem.model.name)}/{file_name}"
        for problem in problems
        for file_name in (POSTERIOR_FILE, DIAGNOSTICS_FILE)
    ]

    def estimate() -> EvidenceEstimate:
        from netsbi.inference.evidence import estimate_evidence  # Imports torch.

        return estimate_evidence(problems, config, rng, device)

    with limit_threads(jobs), reserve_output(out, [*COMMON_FILES, MODELS_FILE, *model_files]):
        key = [problem.fingerprint() for problem in problems], config, seed, device
        evidence = load_or_compute(EvidenceEstimate, estimate, key)
        inferences = {
            problem.model.name: assess_estimate(problem, posterior, context)
            for problem, posterior in zip(problems, evidence.posteriors, strict=True)
        }
        result = _build_comparison(inferences, evidence)
        if out:
            result.save(out)
    return result


def _require_comparable(problems: Sequence[Problem]) -> None:
    names = [problem.model.name for problem in problems]
    if len(names) < 2 or len(set(names)) < len(names):
        raise InputError(f"compare needs two or more models with distinct names, not {names}.")
    if len({int(problem.observed.nodes[0]) for problem in problems}) > 1:
        raise InputError(
            "Only some of these models are observed as their largest_component, so their evidence "
            "would be for different graphs. Observe all of them in the same way."
        )


def _build_comparison(inferences: dict[str, Inference], evidence: EvidenceEstimate) -> Comparison:
    names = list(inferences)
    fits = np.array([inference.fits for inference in inferences.values()])
    # A misfit's evidence is far below what the classifier can resolve, and its wider proposal
    # could otherwise outweigh that floor.
    is_excluded = fits.any() & ~fits & (evidence.class_probabilities < _MIN_CLASS_PROBABILITY)
    log_evidence = np.where(is_excluded, -np.inf, evidence.replicate_log_evidence)
    probabilities = pd.Series(special.softmax(log_evidence.mean(axis=0)), names)
    # An estimate from half of the simulations varies around that from all as much as the latter
    # varies around the truth. The members' independent training makes this conservative.
    errors = pd.Series(special.softmax(log_evidence, axis=1).std(axis=0), names)
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (evidence.test_labels, evidence.test_probabilities.argmax(axis=1)), 1)
    confusion = pd.DataFrame(counts / counts.sum(axis=1, keepdims=True), names, names)
    bins, calibration_error = compute_reliability(evidence.test_probabilities, evidence.test_labels)
    is_converged = all(inference.converged for inference in inferences.values())
    summary = ComparisonSummary(
        fits=is_converged and bool(fits.any()),
        converged=is_converged,
        verdict=_describe_verdict(inferences, probabilities, errors),
        probabilities=probabilities.to_dict(),
        probability_errors=errors.to_dict(),
        confusion=confusion.to_dict("index"),
        calibration_error=calibration_error,
        models={name: inference.content for name, inference in inferences.items()},
    )
    return Comparison(
        content=summary,
        inferences=inferences,
        stored_diagnostics=ComparisonDiagnostics(reliability_bins=bins),
    )


def _describe_verdict(
    inferences: Mapping[str, Inference], probabilities: pd.Series, errors: pd.Series
) -> str:
    if unconverged := [name for name, inference in inferences.items() if not inference.converged]:
        return (
            f"NOT CONVERGED: the last round of {', '.join(unconverged)} did not surround the "
            f"network, so the probabilities are unreliable. {CONVERGENCE_ADVICE}"
        )
    if not any(inference.fits for inference in inferences.values()):
        return (
            "MISFIT: none of these models reproduces the network, so none is the answer. "
            "The probabilities only rank misspecified models, and roughly."
        )
    best, second = probabilities.nlargest(2).index
    probability = format_probability(probabilities[best], errors[best])
    if probabilities[best] - probabilities[second] > 2 * (errors[best] + errors[second]):
        ranking = f"{best} is the most probable of these models ({probability})"
    else:
        ranking = f"{best} ({probability}) is not clearly more probable than {second}"
    if inferences[best].fits:
        return f"{ranking}. {best} can produce a network like this one."
    return f"MISFIT: {ranking}, but {best} does not reproduce the network."
