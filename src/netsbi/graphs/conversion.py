"""Conversion of one graph, with its columns, to and from networkx and PyTorch Geometric."""

from __future__ import annotations

import math
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from netsbi.errors import InputError
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import (
    CATEGORY_PREFIX,
    DIRECTION,
    OUTGOING,
    TIME,
    WAVE_PREFIX,
    build_graph_from_records,
    get_attribute_columns,
    get_attribute_name,
    get_waves,
    rank_times,
)

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data


def convert_from_networkx(
    graph: nx.Graph, *, directed: bool | None = False, dated: bool = False
) -> CsrGraphBatch:
    """Convert one graph. Self-loops, parallel edges and other attributes are dropped.

    Args:
        graph: A networkx graph of any class.
        directed: Whether it must be directed. With None, it may be either.
        dated: Whether to keep the edge attribute `time`, if every edge has a number there.

    Raises:
        InputError: If `graph` is not a networkx graph, or contradicts `directed`.
    """
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InputError(f"Expected a networkx graph, not {type(graph).__name__}.")
    if graph.is_directed() and directed is False:
        raise InputError(
            f"Expected an undirected graph, not a {type(graph).__name__}. Call its to_undirected() "
            "to discard the edge directions, or keep them with "
            "netsbi.Graphs.from_networkx(graphs, directed=True)."
        )
    if directed and not graph.is_directed():
        raise InputError(f"Expected a directed graph, not a {type(graph).__name__}.")
    node_indices = {node: index for index, node in enumerate(graph)}
    edges = [(node_indices[u], node_indices[v]) for u, v in graph.edges()]
    times = [time for _, _, time in graph.edges(data=TIME)] if dated else []
    has_times = dated and all(isinstance(time, Real) for time in times)
    if not (has_times or graph.is_directed()):
        return CsrGraphBatch.from_edges(len(node_indices), edges)
    return build_graph_from_records(
        len(node_indices),
        np.array(edges),
        directed=graph.is_directed(),
        times=rank_times(np.array(times, float)) if has_times else None,
    )


def convert_to_networkx(batch: CsrGraphBatch) -> nx.Graph:
    """Convert a batch of one graph. It becomes a `DiGraph` if it has directions.

    Edges get the attribute `time`, or a Boolean `wave_1`, `wave_2` and so on. A node gets each of
    its attributes that is not missing, as a number or as its category's integer code.
    """
    import networkx as nx

    edge_index = batch.to_edge_index()
    if DIRECTION in batch.arc_columns:
        graph = nx.empty_graph(len(batch.degrees), nx.DiGraph)
        is_listed = batch.arc_columns[DIRECTION] & OUTGOING != 0
    else:
        graph = nx.empty_graph(len(batch.degrees))
        is_listed = edge_index[0] < edge_index[1]
    edges = list(zip(*edge_index[:, is_listed].tolist(), strict=True))
    graph.add_edges_from(edges)
    for name, column in batch.arc_columns.items():
        if name == TIME or name.startswith(WAVE_PREFIX):
            values = column if name == TIME else column & OUTGOING != 0
            by_edge = dict(zip(edges, values[is_listed].tolist(), strict=True))
            nx.set_edge_attributes(graph, by_edge, name)
    for name, column in get_attribute_columns(batch).items():
        by_node = {
            node: int(value) if name.startswith(CATEGORY_PREFIX) else value
            for node, value in enumerate(column.tolist())
            if not math.isnan(value)
        }
        nx.set_node_attributes(graph, by_node, get_attribute_name(name))
    return graph


def convert_to_pyg(batch: CsrGraphBatch) -> Data:
    """Convert a batch of one graph. `Graphs.to_pyg` describes the result."""
    import torch
    from torch_geometric.data import Data

    data = Data(
        x=torch.ones(len(batch.degrees), 1), edge_index=torch.from_numpy(batch.to_edge_index())
    )
    for name in (DIRECTION, TIME):
        if name in batch.arc_columns:
            data[f"edge_{name}"] = torch.from_numpy(batch.arc_columns[name].astype(np.int64))
    if waves := get_waves(batch):
        data.edge_waves = torch.from_numpy(np.column_stack(waves).astype(np.int64))
    if attributes := get_attribute_columns(batch):
        data.node_attributes = torch.from_numpy(np.column_stack(list(attributes.values())))
    return data
