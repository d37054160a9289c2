"""The observed network: a simple graph with its columns, and the record of how it was read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import BaseModel, JsonValue, ValidationError

from netsbi.errors import InputError
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import (
    DIRECTION,
    OUTGOING,
    TIME,
    get_attribute_columns,
    get_attribute_name,
    get_waves,
)
from netsbi.graphs.node_attribute import MAX_ATTRIBUTES, NodeAttribute
from netsbi.graphs.sequence import Graphs
from netsbi.readers.attributes import describe_attribute, parse_attribute, split_attribute_kind
from netsbi.readers.edge_table import EdgeTable


class _NetworkHeader(BaseModel):
    """The fields of `Network` that a saved result stores."""

    name: str
    format: str
    labels: list[str] = []
    includes_isolated_nodes: bool
    node_count_given: bool = False
    notes: list[str] = []
    directed: bool | None = None
    time_columns: list[str] = []
    node_attributes: list[str] = []
    time_column: str | None = None
    homophily: list[str] = []
    attractiveness: list[str] = []
    categories: dict[str, dict[str, int]] = {}


@dataclass(frozen=True, eq=False, kw_only=True)
class Network:
    """A simple graph, as `read_network` returns it.

    Attributes:
        name: The name of the file or dataset, or "network" for a Python object.
        format: A description of the source's format and layout.
        labels: The node names, by node index. Nodes added by the `nodes` option have "".
        batch: The graph, as a batch of one, with the columns that the options selected.
        includes_isolated_nodes: False if the source, such as an edge list, cannot list every
            isolated node and the total was not given.
        node_count_given: Whether the user gave the total, by the option `nodes` or `attributes`.
        notes: How the source was interpreted, and the counts of what was merged or excluded.
        directed: Whether the source declares directions; None if it does not say.
        time_columns: The names of the source's edge columns that hold times or waves.
        node_attributes: The names of the source's node attributes.
        time_column: The column that the option `time` selected.
        homophily: The attributes that the option of this name selected.
        attractiveness: Likewise.
        categories: `NodeAttribute.categories` of each attribute in `batch`, by its name.
        table: The parsed records with their directions, times and attributes. Its node indices
            are those of `batch`. None in a network restored by `from_header`.
        cli_arguments: The command-line arguments that read it again; none for a Python object.
    """

    name: str
    format: str
    labels: list[str] = field(repr=False)
    batch: CsrGraphBatch = field(repr=False)
    includes_isolated_nodes: bool
    node_count_given: bool = False
    notes: list[str] = field(default_factory=list)
    directed: bool | None = None
    time_columns: list[str] = field(default_factory=list)
    node_attributes: list[str] = field(default_factory=list)
    time_column: str | None = None
    homophily: list[str] = field(default_factory=list)
    attractiveness: list[str] = field(default_factory=list)
    categories: dict[str, dict[str, int]] = field(default_factory=dict, repr=False)
    table: EdgeTable | None = field(default=None, repr=False)
    cli_arguments: list[str] = field(default_factory=list, repr=False)

    @property
    def nodes(self) -> int:
        """The number of nodes."""
        return len(self.batch.degrees)

    @property
    def edges(self) -> int:
        """The number of edges."""
        return int(self.batch.arc_offsets[-1]) // 2

    @property
    def isolated(self) -> int:
        """The number of nodes without an edge."""
        return int(np.count_nonzero(self.batch.degrees == 0))

    @property
    def attributes(self) -> dict[str, NodeAttribute]:
        """The node attributes that `batch` holds, by name."""
        columns = get_attribute_columns(self.batch)
        return {
            name: NodeAttribute(name, values, self.categories[name])
            for name, values in zip(map(get_attribute_name, columns), columns.values(), strict=True)
        }

    def with_attributes(
        self, homophily: Sequence[str] = (), attractiveness: Sequence[str] = ()
    ) -> Network:
        """Return this network with the options `homophily` and `attractiveness` applied.

        Raises:
            InputError: As `load_attributes` does.
        """

        def get_names(references: Sequence[str]) -> list[str]:
            names = (split_attribute_kind(item, self.node_attributes)[0] for item in references)
            return list(dict.fromkeys(names))

        return replace(
            self.load_attributes([*homophily, *attractiveness]),
            homophily=get_names(homophily),
            attractiveness=get_names(attractiveness),
        )

    def load_attributes(self, references: Sequence[str]) -> Network:
        """Return this network with further node attributes of its source as columns of `batch`.

        Args:
            references: Each is `NAME`, `NAME:categorical` or `NAME:numeric`.

        Raises:
            InputError: An attribute is unknown or invalid, or there are over `MAX_ATTRIBUTES`.
        """
        network = self
        for reference in references:
            name, kind = split_attribute_kind(reference, self.node_attributes)
            if name in network.categories:
                continue
            if self.table is None:
                raise InputError(f"The saved network lacks the attribute {name!r}. Read it again.")
            if len(network.categories) == MAX_ATTRIBUTES:
                raise InputError(f"At most {MAX_ATTRIBUTES} node attributes can be used at once.")
            attribute = parse_attribute(name, self.table.node_attributes[name], self.labels, kind)
            node_columns = {**network.batch.node_columns, attribute.column_name: attribute.values}
            network = replace(
                network,
                batch=replace(network.batch, node_columns=node_columns),
                categories={**network.categories, name: dict(attribute.categories)},
                notes=[*network.notes, describe_attribute(attribute, self.labels)],
            )
        return network

    def describe(self) -> dict[str, JsonValue]:
        """Return what `netsbi describe --json` prints and `summary.json` stores."""
        from netsbi.features.summaries import summaries  # Imports numba.

        return {
            "name": self.name,
            "format": self.format,
            "nodes": self.nodes,
            "edges": self.edges,
            "triangles": int(summaries(Graphs([self.batch]), ["triangles"])[0, 0]),
            "isolated": self.isolated,
            "node_total_known": self.includes_isolated_nodes,
            "directed": self.directed,
            "time_columns": list(self.time_columns),
            "node_attributes": list(self.node_attributes),
            "used": self._describe_used_columns(),
            "notes": [*self.notes, *self._describe_unused_columns()],
        }

    def _describe_used_columns(self) -> dict[str, JsonValue]:
        columns = self.batch.arc_columns
        used: dict[str, JsonValue] = {}
        if DIRECTION in columns:
            used["arcs"] = int(np.count_nonzero(columns[DIRECTION] & OUTGOING))
        if TIME in columns:
            used["periods"] = int(columns[TIME].max(initial=0)) + 1
        if waves := get_waves(self.batch):
            used["waves"] = len(waves)
        if self.categories:
            used["attributes"] = {
                name: "categorical" if categories else "numeric"
                for name, categories in self.categories.items()
            }
        return used

    def _describe_unused_columns(self) -> list[str]:
        notes = []
        if self.time_columns and self.time_column is None:
            notes.append(
                f"Time columns, not used: {', '.join(self.time_columns)}. --time uses one."
            )
        if unused := [name for name in self.node_attributes if name not in self.categories]:
            notes.append(f"Node attributes, not used: {', '.join(unused)}. --homophily uses them.")
        return notes

    def to_header(self) -> dict[str, JsonValue]:
        """Return every field but `batch` and `table`, as JSON values."""
        return _NetworkHeader.model_validate(self, from_attributes=True).model_dump()

    @classmethod
    def from_header(cls, header: Mapping[str, JsonValue], batch: CsrGraphBatch) -> Network:
        """Restore a network without its parsed table.

        Args:
            header: The output of `to_header`. Only `name`, `format` and
                `includes_isolated_nodes` are required, and unknown keys are ignored.
            batch: The graph, as a batch of one.

        Returns:
            The network. If `header` has no labels, they are the node indices.

        Raises:
            InputError: `header` is invalid, or its labels do not match `batch`.
        """
        try:
            fields = _NetworkHeader.model_validate(dict(header))
        except ValidationError as error:
            failure = error.errors()[0]
            raise InputError(
                f"Stored network field {failure['loc'][0]!r}: {failure['msg']}."
            ) from None
        node_count = len(batch.degrees)
        fields.labels = fields.labels or [str(index) for index in range(node_count)]
        if len(fields.labels) != node_count:
            raise InputError(
                f"The stored network has {len(fields.labels):,} labels for {node_count:,} nodes."
            )
        return cls(batch=batch, **fields.model_dump())

    def __str__(self) -> str:
        lines = [
            f"{self.name} ({self.format}): {self.nodes:,} nodes, {self.edges:,} edges, "
            f"{self.isolated:,} isolated.",
            *self.notes,
            *self._describe_unused_columns(),
        ]
        if not self.includes_isolated_nodes:
            lines.append(
                "This source cannot show isolated nodes. If you know the total, pass --nodes."
            )
        return "\n  ".join(lines)
