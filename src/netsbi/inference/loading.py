"""`netsbi.load_result`: reading a saved result of `infer`, `compare` or `discover`."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from netsbi.errors import InputError, wrap_input_errors
from netsbi.inference.array_model import ArrayModel
from netsbi.inference.column_options import restore_added_mechanisms
from netsbi.inference.comparison import Comparison, ComparisonDiagnostics, get_model_directory_name
from netsbi.inference.discovery.collection import DiscoveryCollection
from netsbi.inference.discovery.result import DETAILS_FILE, Discovery
from netsbi.inference.discovery.schema import CollectionSummary, DiscoveryDetails, DiscoverySummary
from netsbi.inference.problem import Problem, get_observed_columns
from netsbi.inference.result import POSTERIOR_FILE, Inference, InferenceDiagnostics
from netsbi.inference.result_base import DIAGNOSTICS_FILE, REPORT_FILE, SUMMARY_FILE
from netsbi.inference.schema import ComparisonSummary, InferenceSummary
from netsbi.plugins.registry import ModelLike, list_entries, resolve_model
from netsbi.priors.prior import Prior
from netsbi.protocols import Model, Simulator
from netsbi.simulators.column_models import observe_columns
from netsbi.simulators.model_spec import build_model
from netsbi.simulators.observation.steps import LARGEST_COMPONENT, parse_steps
from netsbi.simulators.observation.unseen import UNSEEN_NODES, hide_nodes
from netsbi.simulators.sampling import create_simulator
from netsbi.storage.output_directory import sanitize_filename
from netsbi.storage.records import FORMAT_VERSION, read_record


def load_result(
    directory: Path | str, models: Mapping[str, ModelLike] | None = None
) -> Inference | Comparison | DiscoveryCollection:
    """Read the result that `infer`, `compare` or `discover` saved. No code in it is run.

    Args:
        directory: The output directory.
        models: The models that need a user's code, by their names in the result. Only
            `result.simulate` needs them.

    Returns:
        The same kind of result that the command's Python function returns.

    Raises:
        InputError: The directory holds no result, a damaged one, or one from a newer netsbi.
    """
    directory = Path(directory).expanduser()
    path = directory / SUMMARY_FILE
    if not path.is_file():
        raise InputError(
            f"{directory} has no {SUMMARY_FILE}. `infer`, `compare` and `discover` write one."
        )
    report_path = directory / REPORT_FILE
    with wrap_input_errors(directory, OSError, ValueError, KeyError, TypeError):
        report = report_path.read_text(encoding="utf-8") if report_path.is_file() else None
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT_VERSION:
            raise InputError(f"it has format {content['format']}, from a newer netsbi. Upgrade.")
        if "groups" in content:
            raise InputError("it holds a contrast. Read its differences.csv, or repeat `contrast`.")
        if "networks" in content:
            return _load_collection(directory, CollectionSummary(**content), report, models)
        if "mechanisms" in content:
            discovery_summary = DiscoverySummary.model_validate(content)
            inference = _load_inference(directory, discovery_summary, report, models or {})
            details = DiscoveryDetails.from_record(read_record(directory / DETAILS_FILE))
            return Discovery.from_inference(inference, discovery_summary, details)
        if "probabilities" not in content:
            summary = InferenceSummary.model_validate(content)
            return _load_inference(directory, summary, report, models or {})
        comparison_summary = ComparisonSummary.model_validate(content)
        inferences = {
            name: _load_inference(
                directory / get_model_directory_name(name), summary, None, models or {}
            )
            for name, summary in comparison_summary.models.items()
        }
        return Comparison(
            content=comparison_summary,
            stored_report=report,
            inferences=inferences,
            stored_diagnostics=_load_diagnostics(directory, ComparisonDiagnostics),
        )


def _load_collection(
    directory: Path,
    summary: CollectionSummary,
    report: str | None,
    models: Mapping[str, ModelLike] | None,
) -> DiscoveryCollection:
    discoveries = {}
    for name in summary.networks:
        result = load_result(directory / sanitize_filename(name), models)
        if not isinstance(result, Discovery):
            raise InputError(f"the subdirectory of {name} holds no result of `discover`.")
        discoveries[name] = result
    return DiscoveryCollection(content=summary, stored_report=report, discoveries=discoveries)


def _load_inference(
    directory: Path, summary: InferenceSummary, report: str | None, models: Mapping[str, ModelLike]
) -> Inference:
    draws = None
    if (directory / POSTERIOR_FILE).is_file():
        draws = pd.read_csv(directory / POSTERIOR_FILE)
        draws = draws[list(summary.parameters)].astype(float)
    diagnostics = _load_diagnostics(directory, InferenceDiagnostics)
    return Inference(
        content=summary,
        stored_report=report,
        stored_draws=draws,
        stored_diagnostics=diagnostics,
        create_simulator=partial(
            _restore_simulator, summary, diagnostics, models.get(summary.model)
        ),
    )


def _load_diagnostics[Value: ArrayModel](directory: Path, value_type: type[Value]) -> Value | None:
    path = directory / DIAGNOSTICS_FILE
    return value_type.from_record(read_record(path)) if path.is_file() else None


def _restore_simulator(
    summary: InferenceSummary,
    diagnostics: InferenceDiagnostics | None,
    user_model: ModelLike | None,
) -> Simulator:
    model: Model | None = None
    if diagnostics is None:
        model = _restore_model_from_summary(summary, user_model)
        counts = pd.Series(summary.network)
        node_count = counts["nodes"] - (0 if counts["node_total_known"] else counts["isolated"])
    else:
        node_count = diagnostics.simulated_node_count
        network = diagnostics.restore_network()
        if user_model is not None:
            user_model = restore_added_mechanisms(user_model, network, summary.parameters)
            observe = parse_steps(diagnostics.observe)
            model = Problem.from_network(network, user_model, observe=observe).model
        elif diagnostics.model_spec is not None:
            model = build_model(diagnostics.model_spec)
            model = observe_columns(model, get_observed_columns(network))
    if model is None:
        raise InputError(
            f"The saved result does not define the model {summary.model!r}. Pass it as "
            f"load_result(directory, models={{{summary.model!r}: model}})."
        )
    if list(model.prior.names) != list(summary.parameters):
        raise InputError(
            f"The model has the parameters {', '.join(model.prior.names)}, but the saved draws "
            f"have {', '.join(summary.parameters)}."
        )
    return create_simulator(model, node_count)


def _restore_model_from_summary(
    summary: InferenceSummary, user_model: ModelLike | None
) -> Model | None:
    """Restore the model of a result without diagnostics.npz, which recorded only its name."""
    # A command that names a file or an observation step ran another model than the registered one.
    is_customized = re.search(r"observe|\.toml|\.py:", summary.command)
    if user_model is None and (is_customized or summary.model not in list_entries("model")):
        return None
    if LARGEST_COMPONENT in summary.observation:
        raise InputError(
            f"The result's {DIAGNOSTICS_FILE} is missing. Repeat the run to create it."
        )
    model = resolve_model(user_model or summary.model)
    if UNSEEN_NODES not in summary.parameters:
        return model
    [component] = Prior({UNSEEN_NODES: summary.prior[UNSEEN_NODES]})
    return hide_nodes(model, visible="non_isolated", unseen_prior=component.distribution)
