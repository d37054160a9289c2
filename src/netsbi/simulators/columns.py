"""The columns with which a model is simulated and observed, and the rows of its node table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from netsbi._utils.source_hash import hash_values
from netsbi.errors import InputError, make_unknown_name_error
from netsbi.graphs.batch import CsrGraphBatch, compute_offsets
from netsbi.graphs.columns import (
    DIRECTION,
    MUTUAL,
    OUTGOING,
    TIME,
    WAVE_PREFIX,
    assign_periods,
    compute_period_ends,
    get_column_kind,
    get_waves,
    select_columns,
)
from netsbi.graphs.node_attribute import NodeAttribute

_NODE_TABLE_STREAM = 3
_EXAMPLE_ROW_COUNT = 100
_EXAMPLE_CATEGORY_COUNT = 4
_MISSING_COLUMN_ADVICE = {
    "direction": "directions. Its function must return a networkx DiGraph",
    "time": "times. Each edge of its graph needs a number as its attribute `time`",
    "attributes": "node attributes",
}


class MissingColumnError(InputError):
    """A model cannot give a column with which it is observed."""


class AttributeInput(NamedTuple):
    """One number per node that a mechanism reads.

    Attributes:
        name: The attribute's name.
        encoding: "value" gives the number or the category's code. "quantile" gives the mid-rank of
            a number, from 0 to 1. "indicator" gives 1 for `category`, and otherwise 0.
        category: The output of `format_category`, for the encoding "indicator".
    """

    name: str
    encoding: Literal["value", "quantile", "indicator"] = "value"
    category: str = ""


def format_category(label: str) -> str:
    """Return a category's label without the separators of parameter names and their values."""
    return label.replace(",", ";").replace("=", ":")


@dataclass(frozen=True, eq=False)
class ObservedColumns:
    """What is observed of a simulation beyond its undirected structure. The default is nothing.

    Attributes:
        directed: Whether the direction of each edge is.
        attributes: The node table, whose rows the simulated nodes take in a random order.
        period_ends: For dated edges, the fraction of all edges that exist at each period's end.
        first_wave: For waves, the first one's arcs or edges as rows of the table, shape (arcs, 2).
        wave_count: The number of waves, or 0.
    """

    directed: bool = False
    attributes: tuple[NodeAttribute, ...] = ()
    period_ends: np.ndarray | None = None
    first_wave: np.ndarray | None = None
    wave_count: int = 0

    @classmethod
    def from_graph(
        cls, graph: CsrGraphBatch, attributes: Iterable[NodeAttribute]
    ) -> ObservedColumns:
        """Return the columns of an observed batch of one graph, whose nodes have `attributes`."""
        waves = get_waves(graph)
        return cls(
            directed=DIRECTION in graph.arc_columns,
            attributes=tuple(attributes),
            period_ends=compute_period_ends(graph) if TIME in graph.arc_columns else None,
            first_wave=graph.to_edge_index().T[waves[0] & OUTGOING != 0] if waves else None,
            wave_count=len(waves),
        )

    @property
    def names(self) -> list[str]:
        """The names of the columns that an observed graph has."""
        return [
            *[DIRECTION] * self.directed,
            *[TIME] * (self.period_ends is not None),
            *(f"{WAVE_PREFIX}{number}" for number in range(1, self.wave_count + 1)),
            *(attribute.column_name for attribute in self.attributes),
        ]

    def fingerprint(self) -> str:
        arrays = [self.period_ends, self.first_wave, *(item.values for item in self.attributes)]
        return hash_values(
            self.names,
            [dict(attribute.categories) for attribute in self.attributes],
            [array.tobytes() for array in arrays if array is not None],
        )

    def observe(self, batch: CsrGraphBatch, model_name: str) -> CsrGraphBatch:
        """Drop the simulated columns that are not observed, and reduce the times to periods.

        Raises:
            MissingColumnError: `batch` lacks a column.
        """
        if not batch.graph_count:
            return batch
        for name in set(self.names).difference(batch.column_names):
            advice = _MISSING_COLUMN_ADVICE[str(get_column_kind(name))]
            raise MissingColumnError(f"The model {model_name!r} gives no {advice}.")
        if self.wave_count and not self.directed and DIRECTION in batch.arc_columns:
            batch = _remove_wave_directions(batch)
        batch = select_columns(batch, self.names)
        return batch if self.period_ends is None else assign_periods(batch, self.period_ends)


def _remove_wave_directions(batch: CsrGraphBatch) -> CsrGraphBatch:
    undirected_waves = {
        name: (codes != 0).astype(np.uint8) * MUTUAL
        for name, codes in batch.arc_columns.items()
        if name.startswith(WAVE_PREFIX)
    }
    return replace(batch, arc_columns={**batch.arc_columns, **undirected_waves})


def create_example_attributes(inputs: Sequence[AttributeInput]) -> tuple[NodeAttribute, ...]:
    """Return the node table of a model that is simulated without a network.

    An attribute whose quantile is read has the numbers 0 to 99. Any other has four categories of
    equal size. All are shuffled independently.
    """
    rng = np.random.default_rng(0)
    attributes = []
    for name in dict.fromkeys(item.name for item in inputs):
        values = rng.permutation(_EXAMPLE_ROW_COUNT).astype(np.float32)
        if AttributeInput(name, "quantile") in inputs:
            attributes.append(NodeAttribute(name, values))
            continue
        named = [item.category for item in inputs if item.name == name and item.category]
        labels = list(dict.fromkeys([*named, *map(str, range(_EXAMPLE_CATEGORY_COUNT))]))
        labels = sorted(labels[: max(_EXAMPLE_CATEGORY_COUNT, len(set(named)))])
        categories = {label: code for code, label in enumerate(labels)}
        attributes.append(NodeAttribute(name, values % len(labels), categories))
    return tuple(attributes)


class NodeInputs(NamedTuple):
    """The table rows of the nodes of several graphs, each graph's in order of arrival.

    Attributes:
        offsets: Graph i has the nodes `offsets[i]` up to `offsets[i + 1]`.
        rows: Each node's row.
        values: The mechanisms' inputs, shape (nodes, inputs), with missing values imputed.
        is_categorical: 1 for each input that is a category's code, and otherwise 0.
    """

    offsets: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    is_categorical: np.ndarray


def sample_node_inputs(
    columns: ObservedColumns,
    inputs: Sequence[AttributeInput],
    node_counts: np.ndarray,
    seeds: np.ndarray,
) -> NodeInputs:
    """Give each graph's nodes the table's rows in a random order, from the graph's seed alone.

    A graph with more nodes than the table repeats rows. A missing value is replaced by that of a
    uniformly drawn row, independently for each graph.

    Raises:
        InputError: An input does not match the table.
    """
    if not (columns.attributes or columns.wave_count or inputs):
        offsets = np.zeros(len(seeds) + 1, np.int64)
        return NodeInputs(offsets, offsets[:0], np.zeros((0, 0)), offsets[:0])
    attributes = {attribute.name: attribute for attribute in columns.attributes}
    encoded = [_encode_input(item, attributes) for item in inputs]
    incomplete = {
        item.name: np.isnan(attributes[item.name].values)
        for item in inputs
        if np.isnan(attributes[item.name].values).any()
    }
    offsets = compute_offsets(node_counts)
    rows = np.empty(offsets[-1], np.int64)
    donor_rows = {name: np.empty_like(rows) for name in incomplete}
    for index, seed in enumerate(seeds.tolist()):
        rng = np.random.default_rng([seed, _NODE_TABLE_STREAM])
        nodes = slice(offsets[index], offsets[index + 1])
        node_count = node_counts[index]
        row_count = len(columns.attributes[0].values) if columns.attributes else node_count
        rows[nodes] = rng.permutation(row_count)[rng.permutation(node_count) % row_count]
        for name, is_missing in incomplete.items():
            donors = rng.choice(np.flatnonzero(~is_missing), node_count)
            donor_rows[name][nodes] = np.where(is_missing[rows[nodes]], donors, rows[nodes])
    values = np.empty((len(rows), len(inputs)))
    for index, item in enumerate(inputs):
        values[:, index] = encoded[index][donor_rows.get(item.name, rows)]
    is_categorical = [
        item.encoding == "value" and bool(attributes[item.name].categories) for item in inputs
    ]
    return NodeInputs(offsets, rows, values, np.array(is_categorical, np.int64))


def _encode_input(item: AttributeInput, attributes: dict[str, NodeAttribute]) -> np.ndarray:
    """Return the input's value for each row of the table."""
    if item.name not in attributes:
        raise make_unknown_name_error("node attribute", item.name, attributes)
    attribute = attributes[item.name]
    values = attribute.values
    codes = {format_category(label): code for label, code in attribute.categories.items()}
    if item.encoding == "indicator":
        if item.category not in codes:
            raise make_unknown_name_error(f"category of {item.name!r}:", item.category, codes)
        return values == codes[item.category]
    if item.encoding == "quantile":
        if codes:
            raise InputError(
                f"The attribute {item.name!r} is categorical, so name one category, as in "
                f"attractiveness:{item.name}[{min(codes)}]."
            )
        known = np.sort(values[~np.isnan(values)])
        rank_sums = np.searchsorted(known, values) + np.searchsorted(known, values, side="right")
        return rank_sums / (2 * len(known))
    return values


def attach_attributes(
    batch: CsrGraphBatch, attributes: Sequence[NodeAttribute], rows: np.ndarray
) -> CsrGraphBatch:
    """Return `batch` with a column per attribute. `rows` has the table row of each node."""
    columns = {attribute.column_name: attribute.values[rows] for attribute in attributes}
    return replace(batch, node_columns={**batch.node_columns, **columns})
