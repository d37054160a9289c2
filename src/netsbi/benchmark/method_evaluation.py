"""Training a method on a job's simulations, and scoring it on the test pairs."""

from __future__ import annotations

import time
from pathlib import Path

import numpy as np

from netsbi._utils.profiling import Measurement, measure_time
from netsbi._utils.threads import get_thread_count
from netsbi.benchmark.job import BenchmarkJob
from netsbi.benchmark.memory import track_added_memory
from netsbi.benchmark.papers.experiments import compute_predictive_ranks, compute_scenario_intervals
from netsbi.benchmark.records import FitRecord, ResultRow
from netsbi.errors import InputError
from netsbi.evaluation.scores import score_estimator
from netsbi.graphs.sequence import Graphs
from netsbi.plugins.fitting import fit_method, split_train_validation
from netsbi.plugins.registry import get_method_settings
from netsbi.priors.prior import Prior
from netsbi.protocols import (
    Estimator,
    EstimatorInfo,
    Method,
    MethodInfo,
    SimulationDataset,
    get_plugin_info,
)
from netsbi.simulators.sampling import Stream, create_rng, create_simulator

MAX_VALIDATION_PAIRS = 10_000
_VALIDATION_SUBSTREAM = 1
_TIMED_GRAPH_COUNT = 5
_TIMED_DRAW_COUNT = 1000


def evaluate_method(
    job: BenchmarkJob, method: Method, *, device: str | None, checkpoint: Path
) -> FitRecord:
    """Train and score `method`.

    Args:
        job: The pairs to use, and the row's identity.
        method: An untrained instance of `job.method`.
        device: The torch device, or None for the default.
        checkpoint: Where training saves its state, and resumes from.

    Returns:
        The fit, without its keys and provenance.

    Raises:
        InputError: If the method breaks its contract. Its own exceptions propagate.
    """
    plan = job.simulations
    model = plan.load_model()
    info = get_plugin_info(method, MethodInfo)
    pairs, simulate_thread_seconds = plan.get_cache(Stream.TRAINING).load_dataset(plan.budget)
    training, validation = split_train_validation(pairs, plan.validation_fraction)
    test, _ = plan.get_cache(Stream.TEST).load_dataset(plan.test_count)
    test = test[: info.test_limit]

    memory = Measurement()
    with track_added_memory(memory), measure_time() as fitting:
        estimator = fit_method(
            method,
            model,
            nodes=plan.node_count,
            training=training,
            validation=validation,
            simulator=create_simulator(model, plan.node_count),
            rng=create_rng(plan.seed, Stream.FIT),
            device=device,
            checkpoint=checkpoint,
        )

    rng = create_rng(plan.seed, Stream.SCORE)
    measures, arrays = score_estimator(estimator, model.prior, test, validation, rng)
    if not np.isfinite(measures["epe"]):
        raise InputError("log_prob returned −inf at the true parameters of a test pair.")
    # A sequential method would spend its budget again on each graph of these experiments.
    if not info.is_sequential:
        arrays |= compute_scenario_intervals(estimator, model, plan.node_count, plan.seed)
        if job.predictive_count:
            checked_pairs = test[: job.predictive_count]
            arrays |= compute_predictive_ranks(
                estimator, model, plan.node_count, checked_pairs, rng
            )

    timed_graphs = test.graphs[: 1 if info.is_sequential else _TIMED_GRAPH_COUNT]
    infer_seconds = _measure_infer_seconds(estimator, timed_graphs, rng)
    # Last, because an estimator may hold a random stream that the scores above depend on.
    validation_epe = None
    if not info.is_sequential or job.is_candidate:
        scored_pairs = validation[: info.test_limit or MAX_VALIDATION_PAIRS]
        validation_epe = _compute_validation_epe(estimator, model.prior, scored_pairs, plan.seed)

    row = ResultRow(
        *job.identity,
        **measures,
        simulate_seconds=0 if info.is_sequential else simulate_thread_seconds / get_thread_count(),
        fit_seconds=fitting.seconds,
        infer_seconds=infer_seconds,
        validation_epe=validation_epe,
        ignored_columns=" ".join(info.list_ignored_columns(test.graphs)),
        threads=get_thread_count(),
        peak_mib=round(memory.peak_mib),
    )
    return FitRecord(
        row=row,
        parameters=model.prior.names,
        settings={
            name: value
            for name, value in get_method_settings(method).items()
            if isinstance(value, int | float | str)
        },
        details=get_plugin_info(estimator, EstimatorInfo).details,
        arrays=arrays,
    )


def _compute_validation_epe(
    estimator: Estimator, prior: Prior, pairs: SimulationDataset, seed: int
) -> float | None:
    """Score `pairs` as the test pairs are scored. Return None if that gives no finite EPE."""
    if len(pairs) < 2:
        return None
    rng = create_rng(seed, Stream.SCORE, _VALIDATION_SUBSTREAM)
    epe = score_estimator(estimator, prior, pairs, pairs, rng).measures["epe"]
    return epe if np.isfinite(epe) else None


def _measure_infer_seconds(estimator: Estimator, graphs: Graphs, rng: np.random.Generator) -> float:
    """Return the median time to sample the posterior of one graph, features included."""
    durations = []
    for graph in graphs.iter_graphs():  # In memory, so that its features are not in the cache.
        start = time.perf_counter()
        estimator.posterior(Graphs([graph])).sample(_TIMED_DRAW_COUNT, rng)
        durations.append(time.perf_counter() - start)
    return float(np.median(durations))
