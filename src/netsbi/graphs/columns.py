"""The columns that add direction, time and node attributes to a batch's undirected structure.

A direction code describes the stored arc u → v as seen from u. It has the bit `OUTGOING` if the
directed graph has u → v, and the bit `INCOMING` if it has v → u.

The structure of a graph with waves is the union of its waves. Each wave has a column of direction
codes, which are 0 where the wave lacks the edge, and `MUTUAL` for an undirected edge.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from netsbi.graphs.batch import CsrGraphBatch, compute_offsets, select_rows

type ColumnKind = Literal["direction", "attributes", "time"]

OUTGOING = 1
INCOMING = 2
MUTUAL = OUTGOING | INCOMING

DIRECTION = "direction"  # An arc column of uint8 direction codes.
TIME = "time"  # An int32 arc column: the period, from 0, in which the edge appeared.
WAVE_PREFIX = "wave_"  # Followed by the wave's number, from 1.
# The prefixes of float32 node columns, in which NaN is a missing value.
CATEGORY_PREFIX = "category:"
NUMBER_PREFIX = "number:"

ALL_COLUMN_KINDS: tuple[ColumnKind, ...] = ("direction", "attributes", "time")
MAX_WAVES = 10
_MAX_PERIODS = 256
_MIN_NODES_PER_PERIOD = 4


def get_column_kind(name: str) -> ColumnKind | None:
    """Return what the column `name` holds, or None if it is not observable, as `origin` is not."""
    if name == DIRECTION:
        return "direction"
    if name == TIME or name.startswith(WAVE_PREFIX):
        return "time"
    return "attributes" if name.startswith((CATEGORY_PREFIX, NUMBER_PREFIX)) else None


def list_column_kinds(names: Iterable[str]) -> list[ColumnKind]:
    """Return the kinds that occur among the columns `names`."""
    kinds = set(map(get_column_kind, names))
    return [kind for kind in ALL_COLUMN_KINDS if kind in kinds]


def select_columns(batch: CsrGraphBatch, names: Iterable[str]) -> CsrGraphBatch:
    """Return `batch` without the observable columns that are not among `names`."""
    dropped = set(filter(get_column_kind, batch.column_names)).difference(names)
    if not dropped:
        return batch
    return replace(
        batch,
        arc_columns={
            name: column for name, column in batch.arc_columns.items() if name not in dropped
        },
        node_columns={
            name: column for name, column in batch.node_columns.items() if name not in dropped
        },
    )


def get_waves(batch: CsrGraphBatch) -> list[np.ndarray]:
    """Return the direction codes of each wave, in order. The list is empty without waves."""
    wave_count = sum(name.startswith(WAVE_PREFIX) for name in batch.arc_columns)
    return [batch.arc_columns[f"{WAVE_PREFIX}{number}"] for number in range(1, wave_count + 1)]


def get_attribute_columns(batch: CsrGraphBatch) -> dict[str, np.ndarray]:
    """Return the node columns that hold attributes, sorted by column name."""
    names = sorted(filter(get_column_kind, batch.node_columns))
    return {name: batch.node_columns[name] for name in names}


def get_attribute_name(column_name: str) -> str:
    """Return the name of the attribute that the node column `column_name` holds."""
    return column_name.partition(":")[2]


def sum_by_node(batch: CsrGraphBatch, arc_values: np.ndarray) -> np.ndarray:
    """Return, per node, the int64 sum of the integer or Boolean `arc_values` of its arcs."""
    return np.diff(compute_offsets(arc_values)[compute_offsets(batch.degrees)])


def extract_wave(batch: CsrGraphBatch, index: int) -> CsrGraphBatch:
    """Return one wave of each graph, with its directions if `batch` has them, and all nodes."""
    codes = get_waves(batch)[index]
    is_present = codes != 0
    return CsrGraphBatch(
        node_offsets=batch.node_offsets,
        arc_offsets=compute_offsets(is_present)[batch.arc_offsets],
        degrees=sum_by_node(batch, is_present).astype(batch.degrees.dtype),
        neighbors=batch.neighbors[is_present],
        arc_columns={DIRECTION: codes[is_present]} if DIRECTION in batch.arc_columns else {},
        node_columns=batch.node_columns,
    )


def build_graph_from_records(
    node_count: int,
    endpoints: np.ndarray,
    *,
    directed: bool = False,
    times: np.ndarray | None = None,
    wave_count: int = 0,
) -> CsrGraphBatch:
    """Build a batch of one graph with arc columns. Self-loops are dropped and repeats merged.

    Args:
        node_count: The number of nodes, isolated nodes included.
        endpoints: Node indices, shape (records, 2), with the source first.
        directed: Whether to add the column `DIRECTION`.
        times: Each record's period or wave, from 0. An edge has the period of its first record.
        wave_count: The number of waves, or 0 if `times` are periods.
    """
    pairs = np.asarray(endpoints, np.int64).reshape(-1, 2)
    is_edge = pairs[:, 0] != pairs[:, 1]
    sources, targets = pairs[is_edge].T
    keys = np.concatenate([sources * node_count + targets, targets * node_count + sources])
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    tails, heads = np.divmod(keys[order[starts]], max(node_count, 1))
    codes = np.where(order < len(sources), OUTGOING, INCOMING) if directed else MUTUAL

    def merge_codes(is_included: np.ndarray) -> np.ndarray:
        return np.bitwise_or.reduceat(codes * is_included, starts).astype(np.uint8)

    columns = {DIRECTION: merge_codes(np.ones(len(order), bool))} if directed else {}
    if times is not None:
        arc_times = np.tile(times[is_edge], 2)[order]
        for wave in range(wave_count):
            columns[f"{WAVE_PREFIX}{wave + 1}"] = merge_codes(arc_times == wave)
        if not wave_count:
            columns[TIME] = np.minimum.reduceat(arc_times, starts).astype(np.int32)
    degrees = np.bincount(tails, minlength=node_count)
    batch = CsrGraphBatch.from_counts([node_count], [len(heads)], degrees, heads)
    return replace(batch, arc_columns=columns)


def permute_nodes(graph: CsrGraphBatch, permutation: np.ndarray) -> CsrGraphBatch:
    """Return a batch of one graph in which node u has become node `permutation[u]`."""
    permuted = CsrGraphBatch.from_edges(len(permutation), permutation[graph.to_edge_list()])
    if not graph.column_names:
        return permuted
    sources, targets = permutation[graph.to_edge_index()]
    return replace(
        permuted,
        node_columns=select_rows(graph.node_columns, np.argsort(permutation)),
        arc_columns=select_rows(
            graph.arc_columns, np.argsort(sources * len(permutation) + targets)
        ),
    )


def create_equal_periods(node_count: int) -> np.ndarray:
    """Return the `period_ends` of the finest resolution at which a graph's times are observed.

    A simulation has one time step per node, so a period must span several nodes.
    """
    period_count = int(np.clip(node_count // _MIN_NODES_PER_PERIOD, 2, _MAX_PERIODS))
    return np.arange(1, period_count + 1) / period_count


def compute_period_ends(batch: CsrGraphBatch) -> np.ndarray:
    """Return the fraction of one graph's edges that exist at the end of each of its periods."""
    counts = np.bincount(batch.arc_columns[TIME])
    return np.cumsum(counts) / counts.sum()


def assign_periods(batch: CsrGraphBatch, period_ends: np.ndarray) -> CsrGraphBatch:
    """Replace each graph's times by periods that hold given fractions of its edges.

    Edges of equal time stay together, in the period that contains the midpoint of their ranks.

    Args:
        batch: Graphs whose `TIME` column holds small non-negative integers.
        period_ends: The ascending fractions of all edges that exist at the end of each period.
    """
    times = batch.arc_columns[TIME]
    time_count = int(times.max(initial=0)) + 1
    keys = np.repeat(np.arange(batch.graph_count) * time_count, 2 * batch.edge_counts) + times
    counts = np.bincount(keys, minlength=batch.graph_count * time_count).reshape(-1, time_count)
    midpoints = (counts.cumsum(axis=1) - counts / 2) / np.maximum(2 * batch.edge_counts, 1)[:, None]
    periods = np.searchsorted(period_ends[:-1], midpoints, side="right").astype(np.int32)
    return replace(batch, arc_columns={**batch.arc_columns, TIME: periods.ravel()[keys]})


def rank_times(times: np.ndarray) -> np.ndarray:
    """Return the index of each of `times` among its sorted distinct values, as int32."""
    return np.unique(times, return_inverse=True)[1].astype(np.int32)
