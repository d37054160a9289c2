"""Reduction of edge records to a simple graph that keeps their directions, times or waves."""

from dataclasses import replace

import numpy as np

from netsbi.errors import InputError
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import (
    DIRECTION,
    MUTUAL,
    OUTGOING,
    TIME,
    assign_periods,
    build_graph_from_records,
    create_equal_periods,
    get_waves,
    rank_times,
)
from netsbi.readers.edge_table import EdgeTable, Mask, Notes, encode_pairs
from netsbi.readers.limits import MAX_EDGES, require_at_most
from netsbi.readers.options import ReadOptions
from netsbi.readers.times import RecordTimes


def build_graph_with_columns(
    table: EdgeTable, is_edge: Mask, times: RecordTimes | None, options: ReadOptions, notes: Notes
) -> CsrGraphBatch:
    """Build the graph of the records `is_edge`, for the options `directed` and `time`.

    `min_records` counts the records of one arc if directions are used, and of one wave if there
    are waves.

    Args:
        table: The parsed records.
        is_edge: Which of them to use.
        times: The times of those records, if the option `time` is set.
        options: The user's options.
        notes: Receives the counts.

    Raises:
        InputError: The source is undirected, all edges have one date, or there are too many edges.
    """
    if options.directed and table.directed is False:
        raise InputError("--directed needs directions, but this source is undirected.")
    node_count = len(table.labels)
    wave_count = times.wave_count if times else 0
    endpoints = table.endpoints[is_edge]
    ranks = times.ranks if times else np.zeros(len(endpoints), np.int32)
    if options.directed:
        is_undirected = _find_undirected_records(table)[is_edge]
        notes.add_count("Undirected records, taken as two arcs", is_undirected.sum())
        endpoints = np.concatenate([endpoints, endpoints[is_undirected, ::-1]])
        ranks = np.concatenate([ranks, ranks[is_undirected]])

    keys = encode_pairs(endpoints, node_count, ordered=options.directed)
    if wave_count:
        keys = keys * wave_count + ranks
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    notes.add_count("Repeated records merged", len(keys) - len(counts))
    is_frequent = counts >= options.min_records
    noun = "Arcs" if options.directed else "Pairs"
    notes.add_count(
        f"{noun} with under {options.min_records} records, so no edge", np.sum(~is_frequent)
    )
    is_kept = is_frequent[inverse]
    batch = build_graph_from_records(
        node_count,
        endpoints[is_kept],
        directed=options.directed,
        times=ranks[is_kept] if times else None,
        wave_count=wave_count,
    )
    require_at_most(int(batch.edge_counts[0]), MAX_EDGES, "edges")
    if options.directed:
        notes.append(_describe_directions(batch.arc_columns[DIRECTION]))
    if times and wave_count:
        notes.append(_describe_waves(batch, times.column))
    elif times:
        batch = _limit_periods(batch, times.column, notes)
    return batch


def _find_undirected_records(table: EdgeTable) -> Mask:
    """Return the records that a mixed Pajek, Gephi or GEXF file declares as undirected."""
    is_undirected = np.zeros(len(table.endpoints), bool)
    for name, column in table.edge_attributes.items():
        if str(name).lower() == "type":
            is_undirected |= column.astype("str").str.lower().isin(["undirected", "mutual"])
        elif name == "directed" and column.dtype == bool:
            is_undirected |= ~column
    return np.asarray(is_undirected)


def _describe_directions(codes: np.ndarray) -> str:
    return (
        f"Directions are used: {np.count_nonzero(codes & OUTGOING):,} arcs, with "
        f"{np.count_nonzero(codes == MUTUAL) // 2:,} mutual pairs. An edge is a linked pair."
    )


def _describe_waves(batch: CsrGraphBatch, column_name: str) -> str:
    edge_counts = ", ".join(f"{np.count_nonzero(codes) // 2:,}" for codes in get_waves(batch))
    return (
        f"Column {column_name!r} gives waves of the same nodes, with {edge_counts} edges. The "
        "network's counts are those of their union. If it gives dates, pass --time-form dates."
    )


def _limit_periods(batch: CsrGraphBatch, column_name: str, notes: Notes) -> CsrGraphBatch:
    """Number the edges' distinct times, and merge them if simulations cannot resolve them."""

    def renumber_times(graph: CsrGraphBatch) -> tuple[CsrGraphBatch, int]:
        periods = rank_times(graph.arc_columns[TIME])
        renumbered = replace(graph, arc_columns={**graph.arc_columns, TIME: periods})
        return renumbered, int(periods.max(initial=0)) + 1

    batch, time_count = renumber_times(batch)
    note = f"Column {column_name!r} dates each edge by its first record: {time_count:,} times"
    period_count = time_count
    period_ends = create_equal_periods(int(np.count_nonzero(batch.degrees)))
    if time_count > len(period_ends):
        batch, period_count = renumber_times(assign_periods(batch, period_ends))
        note += f", merged into {period_count:,} periods"
    if period_count < 2:
        raise InputError(
            f"Nearly all edges have their first record at one time of column {column_name!r}, so "
            "it dates nothing. Omit --time, or pass --time-form waves."
        )
    notes.append(f"{note}.")
    return batch
