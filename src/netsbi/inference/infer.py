"""`netsbi infer`: the posterior of one model for one network."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from netsbi._utils.devices import require_device
from netsbi._utils.fingerprint import hash_instance
from netsbi._utils.logging import log_message
from netsbi._utils.source_hash import hash_source
from netsbi._utils.threads import limit_threads
from netsbi.errors import InputError
from netsbi.inference.assessment import (
    RunContext,
    UserChecks,
    assess_estimate,
    resolve_user_checks,
)
from netsbi.inference.cache import load_or_compute
from netsbi.inference.column_options import prepare_models
from netsbi.inference.command import format_call, get_method_argument, get_model_argument
from netsbi.inference.config import InferenceConfig
from netsbi.inference.estimate import PosteriorEstimate
from netsbi.inference.problem import ModelOrSpec, Problem
from netsbi.inference.result import POSTERIOR_FILE, Inference
from netsbi.inference.result_base import COMMON_FILES, reserve_output
from netsbi.plugins.registry import (
    MethodLike,
    find_entry,
    get_method_name,
    resolve_method,
)
from netsbi.priors.prior import DistributionsByName
from netsbi.protocols import MethodInfo, get_plugin_info
from netsbi.readers.network import Network
from netsbi.readers.options import ReadKeywords
from netsbi.readers.read import read_network
from netsbi.simulators.observation.steps import LARGEST_COMPONENT, ObservationSettings
from netsbi.simulators.sampling import Stream, create_rng

_DEFAULT_METHOD = "motif-flow"


def infer(
    network: object,
    model: ModelOrSpec = "edgewise",
    method: MethodLike = _DEFAULT_METHOD,
    *,
    simulations: int | None = None,
    rounds: int | None = None,
    seed: int = 0,
    priors: DistributionsByName | None = None,
    observe: ObservationSettings | None = None,
    checks: UserChecks | None = None,
    out: Path | str | None = None,
    jobs: int | None = None,
    device: str | None = None,
    command: str = "",
    **read_options: Unpack[ReadKeywords],
) -> Inference:
    """Estimate a model's posterior for a network, and check whether the model reproduces it.

    Args:
        network: Anything that `read_network` accepts.
        model: A model, its name, `FILE.toml` or `FILE.py:NAME`.
        method: The method of the last round: a name, `FILE.py:CLASS`, a class, an instance, or
            `{"method": ..., "settings": {...}}`.
        simulations: A fixed budget for all rounds. By default it follows the network's size, and
            rounds are added until they converge.
        rounds: A fixed number of rounds. 1 simulates from the prior alone.
        seed: The same seed gives the same result.
        priors: Distributions that replace the model's, by parameter name.
        observe: Observation steps by name, each with a known rate or a prior.
        checks: Further statistics for the predictive check. Each is a function from a networkx
            graph to a number, or `FILE.py:FUNCTION`. A mapping gives them names.
        out: A directory to save the result in.
        jobs: The number of threads. By default, all cores.
        device: `cpu` or `cuda`. By default, a GPU if there is a usable one.
        command: The command that the report shows. By default, this call.
        **read_options: The options of `read_network`. With `directed`, `homophily`,
            `attractiveness` or waves, a mixture gains those mechanisms, unless it lists some.

    Returns:
        The result. Check `converged` and `fits` before using its estimates.

    Raises:
        InputError: An argument is invalid, or `out` cannot be written without losing a file.
    """
    observed_network, [run_model] = prepare_models(read_network(network, **read_options), [model])
    steps = _get_observation_steps(observed_network, method, observe or {})
    problem = Problem.from_network(observed_network, run_model, priors, steps)
    config = InferenceConfig.from_options(problem.size, simulations, rounds)
    rng = create_rng(seed, Stream.INFER)
    require_device(device)
    method_name, method_key = _identify_method(method)
    options = {
        "model": get_model_argument(model),
        "method": get_method_argument(method),
        "simulations": simulations,
        "rounds": rounds,
        "seed": seed,
        "priors": priors,
        "observe": observe,
        "checks": checks,
        "device": device,
    }
    context = RunContext(
        network=observed_network,
        method_name=method_name,
        ignored_columns=_list_ignored_columns(method, problem),
        seed=seed,
        observe=steps,
        user_checks=resolve_user_checks(checks, problem),
        command=command or format_call("infer", network, options | dict(read_options)),
    )

    def estimate() -> PosteriorEstimate:
        from netsbi.inference.rounds import estimate_posterior  # Imports torch.

        return estimate_posterior(problem, resolve_method(method), config, rng, device)[0]

    with limit_threads(jobs), reserve_output(out, [*COMMON_FILES, POSTERIOR_FILE]):
        key = problem.fingerprint(), method_key, config, seed, device
        result = assess_estimate(
            problem, load_or_compute(PosteriorEstimate, estimate, key), context
        )
        if out:
            result.save(out)
    return result


def _get_observation_steps(
    network: Network, method: MethodLike, observe: ObservationSettings
) -> ObservationSettings:
    """Return the user's steps. For a method that needs all nodes, the network is taken as whole."""
    # The default method is not imported, so that a cached run does not wait for torch.
    if method == _DEFAULT_METHOD:
        return observe
    info = get_plugin_info(resolve_method(method), MethodInfo)
    if not info.requires_all_nodes or network.node_count_given:
        return observe
    if not network.includes_isolated_nodes:
        raise InputError(
            f"The method {info.name} needs the node total, which {network.name} does not give. "
            "Pass it with --nodes."
        )
    log_message(f"The method {info.name} takes {network.name} to have no unseen nodes.")
    return {LARGEST_COMPONENT: False, **observe}


def _list_ignored_columns(method: MethodLike, problem: Problem) -> Sequence[str]:
    if method == _DEFAULT_METHOD or not problem.observed.column_names:
        return []
    return get_plugin_info(resolve_method(method), MethodInfo).list_ignored_columns(
        problem.observed
    )


def _identify_method(method: MethodLike) -> tuple[str, object]:
    """Return the method's name and a cache key. A named method is not imported, to avoid torch."""
    if isinstance(method, str):
        entry = find_entry("method", method)
        if isinstance(entry.origin, Path) and not entry.load_error:
            return entry.name, (hash_source(entry.origin), entry.attribute)
    instance = resolve_method(method)
    return get_method_name(instance), hash_instance(instance)
