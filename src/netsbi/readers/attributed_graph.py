"""Graphs whose nodes and edges carry named attributes, as graph libraries and formats have them."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from netsbi.errors import InputError, make_unknown_name_error
from netsbi.readers.edge_table import EdgeTable, IndexArray, make_bipartite_error
from netsbi.readers.limits import MAX_CELLS, MAX_NODES, MAX_RECORDS, require_at_most
from netsbi.readers.options import NO_WEIGHT, ReadOptions
from netsbi.readers.tables.column_names import is_time_name
from netsbi.readers.tables.values import ParsedNumbers, convert_to_cells, parse_numbers

_WEIGHT_ATTRIBUTES = ("weight", "value")
_MODE_ATTRIBUTES = ("bipartite", "type")


class AttributeColumns:
    """The attributes of nodes or of edges: `values[name][index]`, or else `defaults[name]`."""

    def __init__(self) -> None:
        self.values: dict[Hashable, dict[int, object]] = defaultdict(dict)
        self.defaults: dict[Hashable, object] = {}

    def to_frame(self, row_count: int) -> pd.DataFrame:
        """Return one column per attribute, with None where it has no value and no default."""
        names = dict.fromkeys([*self.values, *self.defaults])
        require_at_most(len(names) * row_count, MAX_CELLS, "attribute cells")
        columns = {}
        for name in names:
            values = self.values[name]
            column = np.empty(row_count, object)
            column.fill(self.defaults.get(name))
            column[np.fromiter(values, int)] = np.fromiter(values.values(), object)
            columns[str(name)] = pd.Series(column, dtype=object, copy=False)
        return pd.DataFrame(columns, copy=False)


class GraphBuilder:
    """Collects nodes by their ids, and edges between them."""

    def __init__(self) -> None:
        self.node_indices: dict[Hashable, int] = defaultdict(itertools.count().__next__)
        self.node_attributes = AttributeColumns()
        self.edge_attributes = AttributeColumns()
        self._endpoints: list[int] = []

    def add_node(self, node_id: Hashable, attributes: Mapping[str, object]) -> int:
        """Add a node, or update the attributes of an existing one. Return its index."""
        index = self.node_indices[node_id]
        require_at_most(index + 1, MAX_NODES, "or more nodes")
        for name, value in attributes.items():
            self.node_attributes.values[name][index] = value
        return index

    def add_edge(self, source: Hashable, target: Hashable, attributes: Mapping[str, object]) -> int:
        """Add an edge, and any endpoint that is new. Return the edge's index."""
        index = len(self._endpoints) // 2
        self._endpoints += (self.node_indices[source], self.node_indices[target])
        for name, value in attributes.items():
            self.edge_attributes.values[name][index] = value
        return index

    def build(
        self,
        description: str,
        options: ReadOptions,
        *,
        directed: bool | None,
        label_attributes: Sequence[str] = (),
    ) -> EdgeTable:
        """Return the records; see `read_attributed_graph`."""
        endpoints = np.array(self._endpoints, np.int32).reshape(-1, 2)
        return read_attributed_graph(
            description,
            options,
            node_ids=[str(node_id) for node_id in self.node_indices],
            endpoints=endpoints,
            directed=directed,
            node_attributes=self.node_attributes.to_frame(len(self.node_indices)),
            edge_attributes=self.edge_attributes.to_frame(len(endpoints)),
            label_attributes=label_attributes,
        )


def read_attributed_graph(
    description: str,
    options: ReadOptions,
    *,
    node_ids: list[str],
    endpoints: IndexArray,
    directed: bool | None,
    node_attributes: pd.DataFrame,
    edge_attributes: pd.DataFrame,
    label_attributes: Sequence[str] = (),
) -> EdgeTable:
    """Return the records of a graph that lists all of its nodes.

    Args:
        description: The source's format.
        options: `weight` names the edge attribute of the weights. The default is weight or value.
        node_ids: The nodes' identifiers.
        endpoints: Indices into `node_ids`, shape (edges, 2).
        directed: Whether the graph is directed.
        node_attributes: One row per node.
        edge_attributes: One row per edge.
        label_attributes: The first of these that has a distinct value per node names the nodes.

    Raises:
        InputError: The graph is two-mode, or a weight is not a number.
    """
    require_at_most(len(endpoints), MAX_RECORDS, "edge records")
    for name in _MODE_ATTRIBUTES:
        if name in node_attributes and len(endpoints):
            modes, values = pd.factorize(node_attributes[name].astype("str"))
            is_crossing = modes[endpoints[:, 0]] != modes[endpoints[:, 1]]
            if len(values) == 2 and modes.min() == 0 and is_crossing.all():
                raise make_bipartite_error(f"every edge joins two values of the nodes' {name!r}")
    labels = node_ids
    for name in filter(node_attributes.__contains__, label_attributes):
        names = convert_to_cells(node_attributes[name]).to_pylist()
        if all(names) and len(set(names)) == len(names):
            labels = names
            node_attributes = node_attributes.drop(columns=name)
            break

    weight_name, parsed = _read_weights(edge_attributes, options)
    return EdgeTable(
        format=description,
        labels=labels,
        endpoints=endpoints,
        weights=parsed.values if parsed else None,
        threshold_error=parsed.describe_ambiguity() if parsed else None,
        directed=directed,
        includes_isolated_nodes=True,
        edge_attributes=edge_attributes,
        time_columns=[
            name for name in edge_attributes if name != weight_name and is_time_name(name)
        ],
        node_attributes=node_attributes,
    )


def _read_weights(
    attributes: pd.DataFrame, options: ReadOptions
) -> tuple[str | None, ParsedNumbers | None]:
    """Return the name and the values of the weight attribute, if there is one."""
    if options.weight == NO_WEIGHT:
        return None, None
    if options.weight is None:
        names = [name for word in _WEIGHT_ATTRIBUTES for name in attributes if name.lower() == word]
        names = [name for name in names if name != options.time]
    elif str(options.weight) in attributes:
        names = [str(options.weight)]
    else:
        raise make_unknown_name_error("edge attribute", options.weight, [*attributes, NO_WEIGHT])
    for name in names:
        cells = convert_to_cells(attributes[name])
        parsed = parse_numbers(cells, options.decimal, truth_values=True)
        if options.weight is None and np.isnan(parsed.values).all():
            continue  # Despite its name, the attribute has no numbers.
        if parsed.is_text.any():
            value = cells[int(parsed.is_text.argmax())].as_py()
            raise InputError(
                f"The edge attribute {name!r} has the value {value[:60]!r}, which is not a number. "
                "Correct it, or pass --weight none to ignore the weights."
            )
        return name, parsed
    return None, None
