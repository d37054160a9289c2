"""The output of every reader: edge records as the source lists them, before simplification."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netsbi.errors import InputError

type IndexArray = NDArray[np.integer]
type FloatArray = NDArray[np.float64]
type Mask = NDArray[np.bool_]


class Notes(list[str]):
    """Sentences that tell the user how a source was interpreted, and what was excluded."""

    def add_count(self, description: str, count: int | np.integer) -> None:
        """Append "description: count.", unless `count` is 0."""
        if count:
            self.append(f"{description}: {count:,}.")


@dataclass(frozen=True, eq=False, kw_only=True)
class EdgeTable:
    """Edge records, which may include repeats, self-loops and zero weights.

    Attributes:
        format: A description of the source's format and layout.
        labels: The node names.
        endpoints: Indices into `labels`, shape (records, 2), with the source node first.
        weights: Shape (records,), NaN where a record has no weight; None without weights.
        zero_weight_is_edge: Whether a record of weight 0 is an edge, as a rating of 0 is.
        threshold_error: Why `min_weight` cannot be applied to `weights`, if it cannot.
        directed: Whether the source declares directions; None if it does not say.
        includes_isolated_nodes: Whether the source lists every node.
        edge_attributes: The records' other columns, one row per record, or no columns.
        time_columns: The columns of `edge_attributes` that hold times or waves.
        selected_time_column: The column of `edge_attributes` that the option `time` refers to, if
            the reader resolved it.
        node_attributes: One row per label, or no columns.
        notes: How the source was interpreted.
    """

    format: str
    labels: list[str]
    endpoints: IndexArray
    weights: FloatArray | None = None
    zero_weight_is_edge: bool = False
    threshold_error: str | None = None
    directed: bool | None = None
    includes_isolated_nodes: bool
    edge_attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    time_columns: list[str] = field(default_factory=list)
    selected_time_column: str | None = None
    node_attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)


def encode_pairs(endpoints: IndexArray, node_count: int, *, ordered: bool) -> NDArray[np.int64]:
    """Return one integer key per row of `endpoints`; `divmod(key, node_count)` decodes it.

    Unless `ordered`, (u, v) and (v, u) have the same key.
    """
    sources, targets = endpoints.T
    keys = (sources if ordered else np.minimum(sources, targets)).astype(np.int64)
    keys *= node_count
    keys += targets if ordered else np.maximum(sources, targets)
    return keys


def count_keys(keys: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """Return the sorted distinct `keys` and their counts."""
    # Asking for counts selects NumPy's sorting algorithm, which is many times faster on these keys
    # than its hash table.
    return np.unique(keys, return_counts=True)


def make_bipartite_error(evidence: str, advice: str = "") -> InputError:
    """Return the error for a two-mode network, with the `evidence` that it is one."""
    return InputError(
        f"This is a two-mode (bipartite) network: {evidence}. netsbi's models have one type of "
        f"node, so project it onto one mode first. {advice}".strip()
    )
