"""`netsbi discover`: each mechanism's probability and edge share, for one or many networks."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from pathlib import Path
from typing import Unpack

import numpy as np

from netsbi._utils.threads import limit_threads, map_threads
from netsbi.errors import InputError, require_between
from netsbi.features.precompile import start_feature_compilation
from netsbi.inference.assessment import RunContext, UserChecks, resolve_user_checks
from netsbi.inference.command import format_call
from netsbi.inference.config import MIN_INFERENCE_SIMULATIONS
from netsbi.inference.discovery.analysis import analyze_network
from netsbi.inference.discovery.collection import (
    COLLECTION_FILES,
    DiscoveryCollection,
    create_unique_names,
    summarize_collection,
)
from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.inference.discovery.network_library import build_network_library
from netsbi.inference.discovery.pretrained import load_pretrained_estimator
from netsbi.inference.discovery.result import DISCOVERY_FILES, Discovery
from netsbi.inference.result_base import reserve_output
from netsbi.inference.schema import RoundStatistics
from netsbi.plugins.fitting import MAX_SIMULATIONS
from netsbi.readers.options import ReadKeywords
from netsbi.readers.read import read_network
from netsbi.simulators.engine.mechanism import Mechanism
from netsbi.simulators.mixture_file import resolve_mechanisms
from netsbi.simulators.sampling import Stream, create_rng
from netsbi.storage.output_directory import OutputDirectory, sanitize_filename

_METHOD_NAME = "library-estimator"


@dataclass(frozen=True)
class _Job:
    """Everything that one network's run needs, validated."""

    task: LibraryProblem
    context: RunContext
    simulations: int | None
    references: Mapping[str, str]

    def run(self) -> Discovery:
        task = self.task
        rng = create_rng(self.context.seed, Stream.INFER)
        estimator = load_pretrained_estimator()
        statistics = RoundStatistics(
            simulations=0, rounds=0, last_round=0, abandoned=0, blur=0, log_prior_mass=0
        )
        is_applicable = task.has_pretrained_library and not task.observed.column_names
        if self.simulations or not is_applicable:
            from netsbi.inference.discovery.refinement import refine_estimator  # Imports torch.

            estimator, statistics = refine_estimator(
                task, estimator, is_applicable, self.simulations, rng
            )
        return analyze_network(task, estimator, statistics, self.context, self.references, rng)


def discover(
    *networks: object,
    mechanisms: Sequence[str | Mechanism] = (),
    simulations: int | None = None,
    seed: int = 0,
    checks: UserChecks | None = None,
    out: Path | str | None = None,
    jobs: int | None = None,
    command: str = "",
    **read_options: Unpack[ReadKeywords],
) -> Discovery | DiscoveryCollection:
    """Estimate which of the library's mechanisms grew a network, and check that they reproduce it.

    The pretrained estimator is used if it applies. Otherwise one is trained for each network.

    Args:
        *networks: Anything that `read_network` accepts, or one list of such things.
        mechanisms: Further mechanisms for the library: objects, names or `FILE.py:NAME`.
        simulations: A budget for training, even where the pretrained estimator applies.
        seed: The same seed gives the same result.
        checks: Further statistics for the predictive check, as in `infer`.
        out: A directory to save the result in. Several networks get one subdirectory each.
        jobs: The number of threads. By default, all cores.
        command: The command that the report shows. By default, this call.
        **read_options: The options of `read_network`, for every network. Direction, attributes
            and times add mechanisms and features, so they need training.

    Returns:
        A `Discovery` for one network, and a `DiscoveryCollection` for several or for a list.

    Raises:
        InputError: An argument is invalid, or `out` cannot be written without losing a file.
    """
    is_list = len(networks) == 1 and _is_network_list(networks[0])
    sources: Sequence[object] = networks[0] if is_list else networks  # type: ignore[assignment]
    if not sources:
        raise InputError("discover needs at least one network.")
    if simulations is not None:
        require_between("simulations", simulations, MIN_INFERENCE_SIMULATIONS, MAX_SIMULATIONS)
    create_rng(seed)  # Validates it.
    mechanisms = [mechanisms] if isinstance(mechanisms, str | Mechanism) else mechanisms
    extra_mechanisms = resolve_mechanisms(mechanisms, Path())
    references = _locate_mechanisms(mechanisms, extra_mechanisms)
    options = {
        "mechanisms": mechanisms or None,
        "simulations": simulations,
        "seed": seed,
        "checks": checks,
        **read_options,
    }

    def create_job(source: object) -> _Job:
        network = read_network(source, **read_options)
        task = LibraryProblem.from_network(
            network, build_network_library(network, extra_mechanisms)
        )
        context = RunContext(
            network=task.network,
            method_name=_METHOD_NAME,
            seed=seed,
            observe={},
            user_checks=resolve_user_checks(checks, task.problem),
            command=command or format_call("discover", source, options),
        )
        return _Job(task, context, simulations, references)

    with limit_threads(jobs):
        start_feature_compilation()
        network_jobs = [create_job(source) for source in sources]
        if is_list or len(network_jobs) > 1:
            call = command or format_call("discover", sources, options)
            return _run_collection(network_jobs, out, call)
        with reserve_output(out, DISCOVERY_FILES):
            result = network_jobs[0].run()
            if out:
                result.save(out)
        return result


def _is_network_list(source: object) -> bool:
    """Return whether `source` lists networks, and not the edges or the matrix rows of one."""

    def is_record(item: object) -> bool:
        is_flat_list = isinstance(item, list | tuple) and (
            not item or not isinstance(item[0], list | tuple) or len(item) == 2
        )
        return is_flat_list or isinstance(item, Number) or getattr(item, "ndim", None) == 1

    return isinstance(source, list | tuple) and not any(map(is_record, source))


def _locate_mechanisms(
    arguments: Sequence[str | Mechanism], mechanisms: Sequence[Mechanism]
) -> dict[str, str]:
    """Return `FILE.py:NAME` with an absolute path, for each mechanism that was given so."""
    references = {}
    for argument, mechanism in zip(arguments, mechanisms, strict=True):
        if isinstance(argument, str) and ".py:" in argument:
            path, _, attribute = argument.rpartition(":")
            references[mechanism.name] = f"{Path(path).expanduser().resolve()}:{attribute}"
    return references


def _run_collection(
    jobs: Sequence[_Job], out: Path | str | None, command: str
) -> DiscoveryCollection:
    """Run one network per thread, and save each result as soon as it is complete."""
    names = create_unique_names(_get_stem(job.task.network.name) for job in jobs)
    save_lock = threading.Lock()  # matplotlib's style is global.

    def run_and_save(index: int) -> Discovery:
        result = jobs[index].run()
        if out:
            with save_lock:
                result.save(Path(out) / sanitize_filename(names[index]))
        return result

    with reserve_output(out, COLLECTION_FILES):
        for name in names if out else ():
            OutputDirectory(Path(out or "") / sanitize_filename(name)).check_writable(
                *DISCOVERY_FILES
            )
        load_pretrained_estimator()  # Once, and not in each thread.
        order = np.argsort([-job.task.problem.size for job in jobs], kind="stable").tolist()
        results = dict(zip(order, map_threads(run_and_save, order, "Networks"), strict=True))
        discoveries = {name: results[index] for index, name in enumerate(names)}
        summary = summarize_collection(discoveries, command)
        collection = DiscoveryCollection(content=summary, discoveries=discoveries)
        if out:
            collection.save_combined_files(out)
    return collection


def _get_stem(file_name: str) -> str:
    """Return a file's name without its extension, and without that of a compression."""
    return Path(file_name.removesuffix(".gz").removesuffix(".bz2").removesuffix(".xz")).stem
