"""`netsbi.simulate`: graphs from a model, as a table of parameters and statistics."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from netsbi._utils.logging import show_progress
from netsbi._utils.threads import get_thread_count, limit_threads
from netsbi.features.summaries import summaries
from netsbi.graphs.conversion import convert_to_networkx
from netsbi.plugins.registry import ModelLike, resolve_model
from netsbi.priors.prior import DistributionsByName
from netsbi.protocols import Model, SimulationDataset
from netsbi.simulators.fixed_parameters import (
    ParameterValues,
    add_observation_parameters,
    parse_parameter_values,
)
from netsbi.simulators.observation.steps import ObservationSettings
from netsbi.simulators.overrides import apply_overrides
from netsbi.simulators.sampling import (
    Stream,
    get_shard_size,
    require_node_count,
    sample_inputs,
    simulate_batch,
)
from netsbi.storage.output_directory import OutputDirectory

_STATISTIC_DTYPES = {
    "nodes": int,
    "edges": int,
    "degree_sd": float,
    "max_degree": int,
    "isolated": int,
    "triangles": int,
    "mean_clustering": float,
}
_TABLE_FILENAME = "graphs.csv"
_SHARDS_PER_THREAD = 8  # In one chunk. Only one chunk's graphs are in memory at a time.


def simulate(
    model: ModelLike,
    nodes: int = 500,
    count: int | None = None,
    seed: int = 0,
    *,
    parameters: ParameterValues | None = None,
    priors: DistributionsByName | None = None,
    observe: ObservationSettings | None = None,
    graphs: bool = False,
    out: Path | str | None = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Simulate graphs from a model.

    Args:
        model: A model, its name, `FILE.py:NAME` or `FILE.toml`.
        nodes: The node count of each graph, before an observation step hides any nodes.
        count: The number of graphs. By default, one per row of `parameters`, or 1.
        seed: The random seed. A graph depends only on it, its row index and its parameters.
        parameters: Values by name: single numbers, arrays with one value per graph, a Series, or a
            DataFrame such as `result.draws`. Other parameters are drawn from the prior. The name
            of an observation rate applies that step. `unseen_nodes` grows that many further nodes
            and drops the isolated ones.
        priors: Replacements for the model's priors, by parameter name.
        observe: Observation steps by name, as `netsbi.observed` takes them.
        graphs: Whether to add the column `graph`, which holds networkx graphs.
        out: A directory in which to write each graph as GraphML, and the table as graphs.csv.
        jobs: The number of threads. By default, all cores.

    Returns:
        One row per graph: its parameters, then `nodes`, `edges`, `degree_sd`, `max_degree`,
        `isolated`, `triangles` and `mean_clustering`. A statistic that has the name of a parameter
        gets the suffix `_observed`.

    Raises:
        InputError: If an argument is invalid, or a graph exceeds 20,000,000 edges.
    """
    fixed, count = parse_parameter_values(parameters, count)
    model = apply_overrides(resolve_model(model), priors, observe)
    model = add_observation_parameters(model, fixed)
    require_node_count(model, nodes)
    with limit_threads(jobs):
        datasets = _simulate_chunks(model, nodes, count, seed, fixed)
        if not out:
            return _build_table(datasets, model.prior.names, include_graphs=graphs)
        directory = OutputDirectory(out)
        filenames = [f"graph_{row:0{len(str(count - 1))}}.graphml" for row in range(count)]
        with directory.lock():
            directory.check_writable(_TABLE_FILENAME, *filenames)
            datasets = _write_graphs(datasets, directory, filenames)
            table = _build_table(datasets, model.prior.names, include_graphs=graphs)
            saved_table = table.drop(columns="graph", errors="ignore").assign(file=filenames)
            directory.write_csv(_TABLE_FILENAME, saved_table)
    return table


def _simulate_chunks(
    model: Model, nodes: int, count: int, seed: int, fixed: Mapping[str, np.ndarray]
) -> Iterator[SimulationDataset]:
    """Validate all of `fixed`, and return an iterator that simulates one chunk at a time."""
    parameters, seeds = sample_inputs(model.prior, seed, Stream.TRAINING, 0, count)
    parameters = model.prior.fix_parameters(parameters, fixed)
    chunk_size = _SHARDS_PER_THREAD * get_shard_size(nodes) * get_thread_count()
    chunks = [slice(start, start + chunk_size) for start in range(0, count, chunk_size)]

    def iterate_datasets() -> Iterator[SimulationDataset]:
        with show_progress("Graphs" if len(chunks) > 1 else "", len(chunks)) as advance:
            for rows in chunks:
                yield simulate_batch(model, parameters[rows], nodes, seeds[rows])
                advance()

    return iterate_datasets()


def _write_graphs(
    datasets: Iterator[SimulationDataset], directory: OutputDirectory, filenames: Sequence[str]
) -> Iterator[SimulationDataset]:
    """Yield each of `datasets` after writing its graphs as GraphML."""
    import igraph
    import networkx as nx

    remaining_filenames = iter(filenames)
    for dataset in datasets:
        for batch in dataset.graphs.iter_graphs():
            with directory.open_atomic(next(remaining_filenames)) as path:
                if batch.column_names:
                    nx.write_graphml(convert_to_networkx(batch), path)
                else:  # igraph is many times faster.
                    graph = igraph.Graph(len(batch.degrees), batch.to_edge_list().tolist())
                    graph.write_graphml(str(path))
        yield dataset


def _build_table(
    datasets: Iterator[SimulationDataset], parameter_names: Sequence[str], include_graphs: bool
) -> pd.DataFrame:
    chunk_tables = []
    for dataset in datasets:
        columns = dict(zip(parameter_names, dataset.parameters.T, strict=True))
        statistics = summaries(dataset.graphs, list(_STATISTIC_DTYPES))
        for values, (name, dtype) in zip(statistics.T, _STATISTIC_DTYPES.items(), strict=True):
            column_name = f"{name}_observed" if name in parameter_names else name
            columns[column_name] = values.round().astype(int) if dtype is int else values
        if include_graphs:
            columns["graph"] = np.fromiter(dataset.graphs, object)
        chunk_tables.append(pd.DataFrame(columns))
    return pd.concat(chunk_tables, ignore_index=True)
