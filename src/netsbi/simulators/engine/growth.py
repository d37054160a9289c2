"""The compiled loop that grows graphs one node at a time, and its output buffers."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from netsbi._utils.jit import jit_cached, jit_inline
from netsbi.graphs.batch import CsrGraphBatch, get_node_dtype, select_rows
from netsbi.graphs.columns import DIRECTION, MUTUAL, TIME, WAVE_PREFIX
from netsbi.protocols import SimulationOutput
from netsbi.simulators.columns import NodeInputs, ObservedColumns, attach_attributes
from netsbi.simulators.engine import rng
from netsbi.simulators.engine.dispatch import (
    ARRIVAL_HOOK_INDEX,
    FOUNDER_COLUMN_INDEX,
    STEP_INDEX,
    call_address,
    get_address,
)
from netsbi.simulators.engine.graph_mutation import add_edge, add_node, set_actor
from netsbi.simulators.engine.graph_queries import get_direction_code
from netsbi.simulators.engine.graph_struct import (
    GraphState,
    Pointer,
    allocate_graph,
    clear_graph,
    get_pointer,
    view_as_graph,
)
from netsbi.simulators.engine.waves import BITS_PER_WAVE, simulate_waves

# Per arc: 1 + the index of its mechanism. It is 0 for an arc of the initial graph or the first
# wave, and for one that a directed graph or the last wave lacks.
ORIGIN_COLUMN = "origin"

_INITIAL_SLOTS_PER_NODE = 16
_EXPECTED_ARCS_PER_NODE = 8
_MAX_SPARE_ARCS = 2**21  # In one output buffer, beyond those of one graph.

# The indices of `_Output.cursor`: the next row, node and arc to write.
_ROW = 0
_NODE = 1
_ARC = 2


class GrowthRules(NamedTuple):
    """What the growth loop needs to know of a model.

    Attributes:
        initial_node_count: The size of the complete graph that growth starts from.
        dispatch_table: The int64 values of `g.dispatch_table`.
        traits: The float64 buffer behind `g.traits`.
        records_origins: Whether the graphs get the arc column `ORIGIN_COLUMN`.
    """

    initial_node_count: int
    dispatch_table: np.ndarray
    traits: np.ndarray
    records_origins: bool = False


class _Input(NamedTuple):
    """One row per graph."""

    parameters: np.ndarray
    node_counts: np.ndarray
    seeds: np.ndarray
    max_edges: np.ndarray


class _ColumnInput(NamedTuple):
    """The node table and the first wave. `wave_address` is that of `simulate_waves`, or 0."""

    nodes: NodeInputs
    first_wave: np.ndarray
    wave_address: int


class _Output(NamedTuple):
    """The arrays that `_grow_rows` fills. Those of columns that are not required are empty."""

    cursor: np.ndarray
    is_complete: np.ndarray
    sufficient_statistics: np.ndarray
    node_counts: np.ndarray
    arc_counts: np.ndarray
    degrees: np.ndarray
    neighbors: np.ndarray
    origins: np.ndarray
    directions: np.ndarray
    times: np.ndarray
    table_rows: np.ndarray


@jit_inline
def _grow_graph(g: GraphState, initial_node_count: int, node_count: int, max_edges: int) -> None:
    """Add nodes until there are `node_count`, or more than `max_edges` edges.

    The founders all arrive before the first of them takes its step.
    """
    founder_column = g.dispatch_table[FOUNDER_COLUMN_INDEX]
    founder_count = int(g.parameters[founder_column] * node_count) if founder_column else 0
    next_actor = initial_node_count
    while g.node_count < node_count and g.edge_count <= max_edges:
        add_node(g)
        if g.dispatch_table[ARRIVAL_HOOK_INDEX]:
            call_address(g.dispatch_table[ARRIVAL_HOOK_INDEX], g)
        if g.node_count <= initial_node_count:
            for older_node in range(g.node_count - 1):
                add_edge(g, g.node_count - 1, older_node)
        elif g.node_count >= founder_count:
            is_founder = next_actor < g.node_count - 1
            while next_actor < g.node_count and g.edge_count <= max_edges:
                if is_founder:
                    set_actor(g, next_actor)
                g.step = next_actor
                call_address(g.dispatch_table[STEP_INDEX], g)
                next_actor += 1


@jit_inline
def _shuffle_labels(g: GraphState) -> None:
    for node in range(g.node_count):
        label = rng.sample_integer(g, node + 1)
        g.node_by_label[node] = g.node_by_label[label]
        g.node_by_label[label] = node


@jit_inline
def _write_graph(g: GraphState, degrees: Pointer[int], neighbors: Pointer[int]) -> None:
    """Write the graph under its labels. Sorted neighbor lists do not reveal arrival order."""
    write_offsets = g.scratch
    arc_count = 0
    for label in range(g.node_count):
        node = g.node_by_label[label]
        degrees[label] = g.degree[node]
        write_offsets[node] = arc_count
        arc_count += g.degree[node]
    for label in range(g.node_count):
        node = g.node_by_label[label]
        for position in range(g.list_offset[node], g.list_offset[node] + g.degree[node]):
            neighbor = g.adjacency_nodes[position]
            neighbors[write_offsets[neighbor]] = label
            write_offsets[neighbor] += 1


@jit_inline
def _write_arc_columns(g: GraphState, output: _Output, first_arc: int) -> None:
    """Write each arc's columns. `g.scratch` holds the end of each node's written neighbor list."""
    for label in range(g.node_count - 1, -1, -1):
        node = g.node_by_label[label]
        for position in range(g.list_offset[node], g.list_offset[node] + g.degree[node]):
            neighbor = g.adjacency_nodes[position]
            g.scratch[neighbor] -= 1
            index = first_arc + g.scratch[neighbor]
            arc = g.adjacency_arcs[position] ^ 1
            if g.tracks_arcs:
                output.origins[index] = max(g.arc_origin[arc], 0)
                output.directions[index] = get_direction_code(g, arc)
                output.times[index] = g.arc_time[arc]
            else:
                output.origins[index] = g.edge_origin[arc >> 1]


# With reference counting, numba would leak the arrays whenever a step raises.
@partial(jit_cached, _nrt=False)
def _grow_rows(
    struct: np.ndarray, rules: GrowthRules, rows: _Input, columns: _ColumnInput, output: _Output
) -> None:
    """Grow the rows from the cursor on, while `output.neighbors` can hold another graph."""
    g = view_as_graph(struct)
    g.dispatch_table = get_pointer(rules.dispatch_table)
    g.traits = get_pointer(rules.traits)
    g.attribute_count = len(columns.nodes.is_categorical)
    g.attribute_is_categorical = get_pointer(columns.nodes.is_categorical)
    g.first_wave = get_pointer(columns.first_wave)
    g.first_wave_size = len(columns.first_wave)
    cursor = output.cursor
    last_arc_offset = len(output.neighbors) - 2 * g.slot_capacity
    while cursor[_ROW] < len(rows.seeds) and cursor[_ARC] <= last_arc_offset:
        row = cursor[_ROW]
        clear_graph(g)
        rules.traits[:] = 0
        output.sufficient_statistics[row] = 0
        g.rng_state = rows.seeds[row]
        g.parameters = get_pointer(rows.parameters[row])
        g.sufficient_statistics = get_pointer(output.sufficient_statistics[row])
        g.node_rows = get_pointer(columns.nodes.rows[columns.nodes.offsets[row] :])
        g.attribute_values = get_pointer(columns.nodes.values[columns.nodes.offsets[row] :])
        g.final_node_count = rows.node_counts[row]
        g.max_edges = rows.max_edges[row]
        if columns.wave_address:
            call_address(columns.wave_address, g)
        else:
            _grow_graph(g, rules.initial_node_count, g.final_node_count, g.max_edges)
            _shuffle_labels(g)
        if g.edge_count <= g.max_edges:
            degrees = get_pointer(output.degrees[cursor[_NODE] :])
            _write_graph(g, degrees, get_pointer(output.neighbors[cursor[_ARC] :]))
            if len(output.origins):
                _write_arc_columns(g, output, cursor[_ARC])
            for label in range(g.node_count if len(output.table_rows) else 0):
                output.table_rows[cursor[_NODE] + label] = g.node_rows[g.node_by_label[label]]
            output.is_complete[row] = True
            output.node_counts[row] = g.node_count
            output.arc_counts[row] = 2 * g.edge_count
            cursor[_NODE] += g.node_count
            cursor[_ARC] += 2 * g.edge_count
        cursor[_ROW] += 1


def grow_graphs(
    rules: GrowthRules,
    parameters: np.ndarray,
    node_counts: np.ndarray,
    seeds: np.ndarray,
    max_edges: np.ndarray,
    columns: ObservedColumns,
    node_inputs: NodeInputs,
) -> SimulationOutput:
    """Implement `Model.simulate` for a compiled model. A step's exception is propagated.

    The graphs have `columns`, but a time is the step that made the edge and not yet a period.
    """
    max_node_count = int(node_counts.max(initial=1))
    node_dtype = get_node_dtype(max_node_count)
    rows = _Input(
        parameters=np.ascontiguousarray(parameters, np.float64),
        node_counts=node_counts.astype(np.int64),
        seeds=np.ascontiguousarray(seeds, np.uint64),
        max_edges=max_edges.astype(np.int64),
    )
    column_input = _build_column_input(columns, node_inputs, node_counts)
    tracks_arcs = columns.directed or columns.period_ends is not None or columns.wave_count > 0

    def allocate_arc_arrays(length: int) -> dict[str, np.ndarray]:
        return {
            "neighbors": np.empty(length, node_dtype),
            "origins": np.empty(length * (tracks_arcs or rules.records_origins), np.uint16),
            "directions": np.empty(length * tracks_arcs, np.uint8),
            "times": np.empty(length * tracks_arcs, np.int32),
        }

    arc_chunks = [allocate_arc_arrays(0)]
    output = _Output(
        cursor=np.zeros(3, np.int64),
        is_complete=np.zeros(len(seeds), bool),
        sufficient_statistics=np.zeros((*parameters.shape, 2)),
        node_counts=np.zeros(len(seeds), np.int64),
        arc_counts=np.zeros(len(seeds), np.int64),
        degrees=np.empty(node_counts.sum(), node_dtype),
        table_rows=np.empty_like(node_inputs.rows),
        **arc_chunks[0],
    )
    allocate_storage = partial(
        allocate_graph,
        max_node_count,
        is_directed=columns.directed,
        tracks_arcs=tracks_arcs,
        wave_count=columns.wave_count,
    )
    spare_arc_count = min(_EXPECTED_ARCS_PER_NODE * len(output.degrees), _MAX_SPARE_ARCS)
    slot_capacity = _INITIAL_SLOTS_PER_NODE * max_node_count
    storage = allocate_storage(slot_capacity)
    while output.cursor[_ROW] < len(seeds):
        arc_arrays = allocate_arc_arrays(2 * slot_capacity + spare_arc_count)
        output = output._replace(**arc_arrays)
        output.cursor[_ARC] = 0
        try:
            _grow_rows(storage.struct, rules, rows, column_input, output)
        except MemoryError:
            if not storage.overflowed:
                raise
            # The row starts again from its seed, so a larger capacity does not change its graph.
            sufficient_capacity = int(max_edges[output.cursor[_ROW]]) + max_node_count
            slot_capacity = min(4 * slot_capacity, max(2 * slot_capacity, sufficient_capacity))
            storage = allocate_storage(slot_capacity)
        arc_chunks.append(dict(select_rows(arc_arrays, slice(output.cursor[_ARC]))))
    arcs = {name: np.concatenate([chunk[name] for chunk in arc_chunks]) for name in arc_chunks[0]}
    nodes = slice(output.cursor[_NODE])
    batch = CsrGraphBatch.from_counts(
        output.node_counts[output.is_complete],
        output.arc_counts[output.is_complete],
        output.degrees[nodes],
        arcs["neighbors"],
    )
    arc_columns = _decode_arc_columns(columns, arcs["directions"], arcs["times"])
    if rules.records_origins:
        arc_columns[ORIGIN_COLUMN] = arcs["origins"]
    batch = replace(batch, arc_columns=arc_columns)
    batch = attach_attributes(batch, columns.attributes, output.table_rows[nodes])
    sufficient_statistics = output.sufficient_statistics[output.is_complete].astype(np.float32)
    return SimulationOutput(batch, sufficient_statistics, output.is_complete)


def _build_column_input(
    columns: ObservedColumns, node_inputs: NodeInputs, node_counts: np.ndarray
) -> _ColumnInput:
    if columns.first_wave is None:
        return _ColumnInput(node_inputs, first_wave=np.zeros((0, 2), np.int64), wave_address=0)
    # The kernel does not check the node indices of the first wave or of the table.
    table_sizes = {len(attribute.values) for attribute in columns.attributes}
    node_count_set = table_sizes.union(node_counts.tolist())
    if len(node_count_set) > 1 or np.any(node_counts <= columns.first_wave.max(initial=0)):
        raise ValueError("a simulation of waves must have the node count of the first wave")
    first_wave = np.ascontiguousarray(columns.first_wave, np.int64)
    return _ColumnInput(node_inputs, first_wave, wave_address=get_address(simulate_waves))


def _decode_arc_columns(
    columns: ObservedColumns, directions: np.ndarray, times: np.ndarray
) -> dict[str, np.ndarray]:
    arc_columns = {
        f"{WAVE_PREFIX}{wave + 1}": (times >> (BITS_PER_WAVE * wave) & MUTUAL).astype(np.uint8)
        for wave in range(columns.wave_count)
    }
    if columns.directed:
        waves = list(arc_columns.values())
        arc_columns[DIRECTION] = np.bitwise_or.reduce(waves) if waves else directions
    if columns.period_ends is not None:
        arc_columns[TIME] = times
    return arc_columns
