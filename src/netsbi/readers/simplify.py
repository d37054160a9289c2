"""Reduction of edge records to a simple graph, with a count of every exclusion."""

from dataclasses import replace

import numpy as np

from netsbi.errors import InputError
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.readers.arc_columns import build_graph_with_columns
from netsbi.readers.attributes import add_attribute_table
from netsbi.readers.edge_table import EdgeTable, Mask, Notes, count_keys, encode_pairs
from netsbi.readers.limits import MAX_EDGES, MAX_NODES, require_at_most
from netsbi.readers.network import Network
from netsbi.readers.options import NO_WEIGHT, ReadOptions
from netsbi.readers.times import read_times


def build_network(name: str, table: EdgeTable, options: ReadOptions) -> Network:
    """Apply the thresholds, then drop weights, repeats, self-loops and the unselected columns.

    Args:
        name: The network's name.
        table: The parsed records.
        options: Those that do not concern the format are used.

    Returns:
        The network, whose nodes are all of `table.labels`, or those of the node table.

    Raises:
        InputError: There are no nodes, a limit is exceeded, or an option cannot be applied.
    """
    if options.attributes is not None:
        table = add_attribute_table(table, options.attributes, options.encoding)
    require_at_most(len(table.labels), MAX_NODES, "nodes")
    if not table.labels:
        raise InputError("There is no network in the input: it has no nodes.")
    if options.time_form and options.time is None:
        raise InputError("--time-form needs --time, which names the column.")
    notes = Notes(table.notes)
    is_edge = _filter_by_weight(table, options, notes)
    is_loop = table.endpoints[:, 0] == table.endpoints[:, 1]
    notes.add_count("Self-loops dropped, their nodes kept", np.count_nonzero(is_edge & is_loop))
    is_edge &= ~is_loop
    if table.directed and not options.directed:
        notes.append("Directions were dropped. --directed uses them.")
    times = None if options.time is None else read_times(table, is_edge, options)
    if times or options.directed:
        batch = build_graph_with_columns(table, is_edge, times, options, notes)
    else:
        batch = _build_undirected_graph(table, is_edge, options, notes)

    network = Network(
        name=name,
        format=table.format,
        labels=table.labels,
        batch=batch,
        includes_isolated_nodes=table.includes_isolated_nodes or bool(times and times.wave_count),
        node_count_given=options.attributes is not None,
        notes=list(notes),
        directed=table.directed,
        time_columns=table.time_columns,
        time_column=times.column if times else None,
        node_attributes=list(table.node_attributes.columns),
        table=table,
    )
    network = pad_isolated_nodes(network, options.nodes)
    return network.with_attributes(options.homophily or (), options.attractiveness or ())


def _build_undirected_graph(
    table: EdgeTable, is_edge: Mask, options: ReadOptions, notes: Notes
) -> CsrGraphBatch:
    node_count = len(table.labels)
    # The lowest bit is the orientation, so one sort counts both the arcs and the pairs.
    keys = encode_pairs(table.endpoints, node_count, ordered=False)
    keys <<= 1
    keys |= table.endpoints[:, 0] > table.endpoints[:, 1]
    arcs, arc_counts = count_keys(keys[is_edge])
    first_arcs = np.flatnonzero(np.diff(arcs >> 1, prepend=-1))
    pairs = arcs[first_arcs] >> 1
    record_counts = np.add.reduceat(arc_counts, first_arcs)
    notes.add_count("Pairs listed in both directions, now one edge", len(arcs) - len(pairs))
    if table.directed is None and len(pairs) < len(arcs) < 2 * len(pairs):
        notes.append("Only some pairs are listed in both directions. --directed uses directions.")
    notes.add_count("Repeated records merged", is_edge.sum() - len(arcs))
    is_frequent = record_counts >= options.min_records
    notes.add_count(
        f"Pairs with under {options.min_records} records, so no edge", np.sum(~is_frequent)
    )
    pairs = pairs[is_frequent]
    require_at_most(len(pairs), MAX_EDGES, "edges")
    return CsrGraphBatch.from_edges(node_count, np.column_stack(np.divmod(pairs, node_count)))


def pad_isolated_nodes(network: Network, node_count: int | None) -> Network:
    """Add isolated nodes up to `node_count`, the user's total; None leaves `network` as it is.

    Raises:
        InputError: `node_count` is below the network's count, or above `MAX_NODES`.
    """
    if node_count is None:
        return network
    if node_count < network.nodes:
        raise InputError(f"--nodes is {node_count:,}, but the network has {network.nodes:,} nodes.")
    require_at_most(node_count, MAX_NODES, "nodes")
    added_count = node_count - network.nodes
    notes = Notes(network.notes)
    notes.add_count("Isolated nodes added", added_count)
    return replace(
        network,
        labels=network.labels + [""] * added_count,
        batch=replace(
            CsrGraphBatch.from_edges(node_count, network.batch.to_edge_list()),
            arc_columns=network.batch.arc_columns,
            node_columns={
                name: np.pad(values, (0, added_count), constant_values=np.nan)
                for name, values in network.batch.node_columns.items()
            },
        ),
        includes_isolated_nodes=True,
        node_count_given=True,
        notes=list(notes),
    )


def _filter_by_weight(table: EdgeTable, options: ReadOptions, notes: Notes) -> Mask:
    """Return which records have the weight of an edge."""
    is_edge = np.ones(len(table.endpoints), bool)
    if table.weights is None or options.weight == NO_WEIGHT:
        if options.min_weight is not None:
            raise InputError("--min-weight needs weights. Name their column with --weight.")
        return is_edge
    is_unweighted = np.isnan(table.weights)
    notes.add_count("Records without a weight, taken as 1", is_unweighted.sum())
    weights = np.where(is_unweighted, 1, table.weights)
    if not table.zero_weight_is_edge:
        is_edge = weights != 0
        notes.add_count("Records of weight 0, so no edge", np.sum(~is_edge))
    if options.min_weight is not None:
        if table.threshold_error:
            raise InputError(table.threshold_error)
        is_weak = is_edge & (weights < options.min_weight)
        notes.add_count(
            f"Records of a weight under {options.min_weight}, so no edge", is_weak.sum()
        )
        is_edge &= ~is_weak
    notes.add_count("Records of negative weight, kept as edges", np.sum(is_edge & (weights < 0)))
    if np.any(is_edge & (weights != 1)):
        notes.add_count("Records whose weights were dropped", is_edge.sum())
    return is_edge
