"""From a posterior estimate to a result: the predictive check, the summary and the findings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

import numpy as np
import pandas as pd

from netsbi._utils.source_hash import hash_source
from netsbi.errors import InputError
from netsbi.evaluation.calibration import compute_coverage, compute_coverage_error
from netsbi.evaluation.predictive import run_global_rank_test
from netsbi.inference.attachment import AttachmentSample, simulate_attachment_sample
from netsbi.inference.cache import load_or_compute
from netsbi.inference.command import convert_to_json
from netsbi.inference.estimate import PosteriorEstimate
from netsbi.inference.findings import (
    describe_attachment,
    describe_findings,
    describe_ignored_columns,
    describe_latent_homophily,
    describe_verdict,
    find_unidentified_parameters,
    suggest_discovery,
)
from netsbi.inference.model_check import (
    CheckBudget,
    CheckFunction,
    PredictiveSample,
    compute_user_statistics,
    list_statistic_names,
    simulate_predictive_sample,
)
from netsbi.inference.problem import Problem
from netsbi.inference.result import Inference, InferenceDiagnostics, sample_prior_table
from netsbi.inference.schema import InferenceSummary
from netsbi.plugins.registry import load_attribute
from netsbi.readers.network import Network
from netsbi.simulators.model_spec import get_model_spec
from netsbi.simulators.observation.steps import UNSEEN_NODES, ObservationSettings
from netsbi.simulators.sampling import Stream, create_rng, create_simulator

type UserChecks = Mapping[str, CheckFunction] | Iterable[CheckFunction | str]

_ATTACHMENT_SUBSTREAM = 100


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """The options of a run that its result records or its check uses."""

    network: Network
    method_name: str
    seed: int
    observe: ObservationSettings
    user_checks: Mapping[str, CheckFunction]
    check_budget: CheckBudget | None = None
    prior_draws: pd.DataFrame | None = None  # If the parameters do not follow the model's prior.
    command: str
    ignored_columns: Sequence[str] = ()


def resolve_user_checks(checks: UserChecks | None, problem: Problem) -> dict[str, CheckFunction]:
    """Return the user's statistics by name, after trying each on the network.

    Raises:
        InputError: Two statistics have the same name, or one fails on the network.
    """
    if isinstance(checks, Mapping):
        named = list(checks.items())
    else:
        listed = [checks] if isinstance(checks, str) or callable(checks) else checks or []
        functions = [load_attribute(item) if isinstance(item, str) else item for item in listed]
        named = [(getattr(function, "__name__", "check"), function) for function in functions]
    functions_by_name: dict[str, CheckFunction] = {}
    for name, function in named:
        if not callable(function):
            raise InputError(f"The check {function!r} is not a function.")
        if name in list_statistic_names(problem.observed.load()) or name in functions_by_name:
            raise InputError(
                f"There is already a check named {name!r}. Name the checks with a mapping."
            )
        functions_by_name[name] = function
    compute_user_statistics(problem.observed.load(), functions_by_name)
    return functions_by_name


def assess_estimate(
    problem: Problem, estimate: PosteriorEstimate, context: RunContext
) -> Inference:
    """Run the predictive check of `estimate`, and assemble the result."""
    model = problem.model
    predictive = _get_predictive_sample(problem, estimate, context)
    check = run_global_rank_test(predictive.observed, predictive.predicted, predictive.names)
    is_converged = not estimate.convergence_failures
    is_misfit = is_converged and not check.fits
    draws = pd.DataFrame(estimate.draws, columns=list(model.prior.names))
    if UNSEEN_NODES in draws:  # The simulator rounds it down.
        draws[UNSEEN_NODES] = np.floor(draws[UNSEEN_NODES])
    prior_draws = context.prior_draws
    if prior_draws is None:
        prior_draws = sample_prior_table(model.prior)
    parameters = _summarize_parameters(draws, prior_draws, estimate)
    unidentified = find_unidentified_parameters(draws, prior_draws, parameters["of_prior"])
    attachment = get_attachment_sample(problem, estimate.draws, context.seed)
    findings = [
        *describe_findings(model.prior, model.parameters, draws, unidentified),
        *describe_attachment(attachment.summarize()),
        *describe_latent_homophily(model.prior.names),
        *describe_ignored_columns(context.method_name, context.ignored_columns),
    ]
    summary = InferenceSummary(
        fits=is_converged and check.fits,
        converged=is_converged,
        verdict=describe_verdict(model.name, check, estimate.convergence_failures),
        failures=check.describe_failures() if is_converged else [],
        next_step=suggest_discovery(context.network.cli_arguments) if is_misfit else "",
        p_value=check.p_value,
        findings=findings if is_converged else [],
        model=model.name,
        prior=model.prior.to_dict(),
        observation=dict(model.observation),
        network=context.network.describe(),
        parameters=parameters.to_dict("index"),
        little_learned=unidentified,
        checks=check.checks.assign(fails=check.checks["fails"] & is_converged).to_dict("index"),
        attachment=attachment.summarize(),
        ignored_columns=list(context.ignored_columns),
        coverage_error=compute_coverage_error(estimate.rank_histogram),
        method=context.method_name,
        seed=context.seed,
        command=context.command,
        netsbi=version("netsbi"),
        **dict(estimate.statistics),
    )
    diagnostics = InferenceDiagnostics(
        network_header=context.network.to_header(),
        network_node_count=context.network.nodes,
        network_edges=context.network.batch.to_edge_list().astype("int32"),
        network_node_columns=dict(context.network.batch.node_columns),
        network_arc_columns=dict(context.network.batch.arc_columns),
        attachment=attachment,
        rank_histogram=estimate.rank_histogram,
        predictive=predictive,
        parameter_labels={parameter.name: parameter.label for parameter in model.parameters},
        model_spec=get_model_spec(model),
        observe={name: convert_to_json(value) for name, value in context.observe.items()},
        simulated_node_count=problem.node_count,
    )
    return Inference(
        content=summary,
        stored_draws=draws,
        stored_diagnostics=diagnostics,
        create_simulator=partial(create_simulator, model, problem.node_count),
    )


def _get_predictive_sample(
    problem: Problem, estimate: PosteriorEstimate, context: RunContext
) -> PredictiveSample:
    def simulate() -> PredictiveSample:
        rng = create_rng(context.seed, Stream.PREDICTIVE_CHECK)
        return simulate_predictive_sample(
            problem, estimate.draws, context.user_checks, rng, context.check_budget
        )

    if context.user_checks:  # A user's function may depend on state that no hash covers.
        return simulate()
    key = problem.fingerprint(), estimate.draws.tobytes(), context.seed, context.check_budget
    return load_or_compute(PredictiveSample, simulate, key)


def get_attachment_sample(problem: Problem, draws: np.ndarray, seed: int) -> AttachmentSample:
    """Return the attachment curves of the posterior `draws`, from the cache if it has them."""

    def simulate() -> AttachmentSample:
        rng = create_rng(seed, Stream.PREDICTIVE_CHECK, _ATTACHMENT_SUBSTREAM)
        return simulate_attachment_sample(problem, draws, rng)

    key = hash_source(simulate_attachment_sample), problem.fingerprint(), draws.tobytes(), seed
    return load_or_compute(AttachmentSample, simulate, key)


def _summarize_parameters(
    draws: pd.DataFrame, prior_draws: pd.DataFrame, estimate: PosteriorEstimate
) -> pd.DataFrame:
    low = draws.quantile(0.025)
    high = draws.quantile(0.975)
    prior_width = prior_draws.quantile(0.975) - prior_draws.quantile(0.025)
    return pd.DataFrame(
        {
            "median": draws.median(),
            "low": low,
            "high": high,
            "mean": draws.mean(),
            "sd": draws.std(),
            "of_prior": ((high - low) / prior_width).where(prior_width > 0, 1.0),
            "coverage": compute_coverage(estimate.rank_histogram)[:, -1],
        }
    )
