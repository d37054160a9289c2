"""A model that is defined by a Python function that returns a networkx graph."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import isroutine, unwrap
from types import FunctionType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from netsbi._utils.fingerprint import hash_callables
from netsbi._utils.logging import log_message
from netsbi._utils.package_versions import find_package_versions
from netsbi._utils.source_hash import Code, hash_source, hash_values
from netsbi.errors import InputError, format_exception, wrap_input_errors
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import DIRECTION, permute_nodes
from netsbi.graphs.conversion import convert_from_networkx
from netsbi.priors.parameter import Parameter
from netsbi.priors.prior import DistributionsByName, Prior
from netsbi.protocols import SimulationOutput
from netsbi.simulators.base_model import BaseModel
from netsbi.simulators.columns import attach_attributes, sample_node_inputs

if TYPE_CHECKING:
    import networkx as nx

type GraphGenerator = Callable[[dict[str, float], int, np.random.Generator], nx.Graph]

# A model moves to worker processes once it has used about as much time as starting one takes.
_MIN_LOCAL_SECONDS = 0.5
_MIN_WORKER_ROWS = 4  # A worker repeats one more row, as a check.


class _Row(NamedTuple):
    """The inputs of one graph."""

    values: np.ndarray
    node_count: int
    seed: int
    max_edges: int


@dataclass
class _Usage:
    """What this process has observed of one model."""

    local_seconds: float = 0.0
    can_use_workers: bool = True


_usage_by_function_id: defaultdict[int, _Usage] = defaultdict(_Usage)
_simulating_thread_ids: set[int] = set()


@dataclass(frozen=True)
class PythonModel(BaseModel):
    """A model that calls `function` once per graph. `model` documents the attributes."""

    function: GraphGenerator

    def fingerprint(self) -> str:
        return hash_values(
            hash_source(PythonModel),
            hash_callables(self.function),
            find_package_versions(_get_definition(self.function)),
            self.prior.names,
        )

    def simulate(
        self,
        parameters: np.ndarray,
        nodes: np.ndarray,
        seeds: np.ndarray,
        max_edges: int | np.ndarray,
    ) -> SimulationOutput:
        columns = parameters, map(int, nodes), seeds, np.full(len(seeds), max_edges)
        _simulating_thread_ids.add(threading.get_ident())
        try:
            results = self._simulate_rows(list(map(_Row, *columns)))
        finally:
            _simulating_thread_ids.discard(threading.get_ident())
        batches = [batch for batch in results if batch is not None]
        if len({DIRECTION in batch.arc_columns for batch in batches}) > 1:
            raise InputError(
                f"The model {self.name!r} must return only directed or only undirected graphs."
            )
        is_complete = np.array([batch is not None for batch in results], bool)
        batch = CsrGraphBatch.concatenate(batches)
        if self.columns and self.columns.attributes:  # They are independent of the graph.
            inputs = sample_node_inputs(self.columns, (), batch.node_counts, seeds[is_complete])
            batch = attach_attributes(batch, self.columns.attributes, inputs.rows)
        return SimulationOutput(
            batch=batch,
            sufficient_statistics=np.zeros((len(batches), len(self.prior.names), 2), np.float32),
            is_complete=is_complete,
        )

    def _simulate_rows(self, rows: list[_Row]) -> list[CsrGraphBatch | None]:
        """Simulate in this thread, or in a worker process while other threads need the GIL too."""
        usage = _usage_by_function_id[id(self.function)]
        results: list[CsrGraphBatch | None] = []
        for index, row in enumerate(rows):
            start_time = time.thread_time()
            batch = self._simulate_graph(row)
            usage.local_seconds += time.thread_time() - start_time
            results.append(_apply_edge_limit(batch, row))
            if (
                usage.can_use_workers
                and usage.local_seconds > _MIN_LOCAL_SECONDS
                and len(_simulating_thread_ids) > 1
                and len(rows) - index > _MIN_WORKER_ROWS
            ):
                from netsbi._utils.processes import run_in_process

                try:
                    return results + run_in_process(partial(self._resume_rows, rows[index:], batch))
                except Exception as error:  # An error of `function` itself recurs in this thread.
                    if usage.can_use_workers:
                        usage.can_use_workers = False
                        log_message(
                            f"The model {self.name!r} runs on one core, because it failed in a "
                            f"worker process. {format_exception(error)}"
                        )
        return results

    def _resume_rows(self, rows: list[_Row], expected: CsrGraphBatch) -> list[CsrGraphBatch | None]:
        """Simulate `rows[1:]` in a worker, after checking that `rows[0]` gives `expected` there."""
        actual = self._simulate_graph(rows[0])
        if not all(map(np.array_equal, actual.arrays, expected.arrays)):
            raise InputError("The same seed gave another graph. Take all randomness from `rng`.")
        return [_apply_edge_limit(self._simulate_graph(row), row) for row in rows[1:]]

    def _simulate_graph(self, row: _Row) -> CsrGraphBatch:
        values, node_count, seed, _ = row
        rng = np.random.default_rng(seed)
        parameters = dict(zip(self.prior.names, values.tolist(), strict=True))
        source = f"The model {self.name!r}"
        if isinstance(self.function, FunctionType):
            source += f" in {self.function.__code__.co_filename}"
        with wrap_input_errors(source, Exception):
            graph = convert_from_networkx(
                self.function(parameters, node_count, rng),
                directed=None,
                dated=self.columns is not None and self.columns.period_ends is not None,
            )
            if len(graph.degrees) != node_count:
                raise InputError(
                    f"it must return a networkx graph of {node_count} nodes, not "
                    f"{len(graph.degrees)}."
                )
        return permute_nodes(graph, rng.permutation(node_count))


def _apply_edge_limit(batch: CsrGraphBatch, row: _Row) -> CsrGraphBatch | None:
    return batch if batch.edge_counts[0] <= row.max_edges else None


def _get_definition(function: Callable[..., object]) -> Code:
    """Return the function or class whose source a partial, a wrapper or an instance runs."""
    function = unwrap(function)
    if isinstance(function, partial):
        return _get_definition(function.func)
    return function if isroutine(function) else type(function)


def model(
    name: str,
    prior: DistributionsByName,
    min_nodes: int = 1,
    *,
    parameters: Sequence[Parameter] = (),
) -> Callable[[GraphGenerator], PythonModel]:
    """Make a model of `function(parameters, nodes, rng)`, which gets its parameters as a dict.

    The function must take all randomness from `rng`, and return a networkx `Graph` or `DiGraph`
    with `nodes` nodes. As in an observed network, parallel edges are merged and self-loops dropped.
    For dated networks and the attachment curve, each edge needs a number as its attribute `time`.
    Long simulations run copies of it in worker processes, unless `jobs` is 1.

    Args:
        name: The model's name.
        prior: Distributions, or their text, by parameter name.
        min_nodes: The smallest `nodes` that the function accepts.
        parameters: The ranges and descriptions of some or all of the parameters.

    Returns:
        A decorator for the function.

    Raises:
        InputError: If `prior` is invalid or disagrees with `parameters`.
    """
    model_prior = Prior(prior, parameters)
    return lambda function: PythonModel(name, model_prior, min_nodes, function)
