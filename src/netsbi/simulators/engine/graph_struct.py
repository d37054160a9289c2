"""The memory layout of a growing graph.

`GraphState` is one C struct of integers and raw pointers, so a separately compiled mechanism takes
a single argument and does no reference counting. Mechanisms access it only through `ops`.

Edge slot e consists of the arcs 2e and 2e + 1. A removed edge frees its slot for the next edge.
The snapshot is the graph at the moment when the actor began its events. The actor is the newest
node, except for founders, in late events and between waves.

In a directed graph, a slot holds a linked pair, and `arc_origin` says which of its arcs exist.
"""

from typing import Any, NamedTuple, Protocol, get_type_hints

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.extending import intrinsic, lower_getattr, register_model

from netsbi._utils.jit import jit_internal
from netsbi.graphs.bit_rows import BLOCK_BITS, BLOCK_WORDS, allocate_aligned_words

MAX_EXACT_BITSET_NODES = 4096  # Exact rows take node_count² bits.

# The adjacency arrays reserve this many entries. A full list moves to a range of twice its length.
ADJACENCY_ENTRIES_PER_NODE = 8
ADJACENCY_ENTRIES_PER_EDGE = 12
_MEMBER_ENTRIES_PER_NODE = 4  # Member lists double too.
WAVE_RECORD_SIZE = 3


class Pointer[T](Protocol):
    """A raw pointer in compiled code. Indices are not checked."""

    def __getitem__(self, index: int) -> T: ...
    def __setitem__(self, index: int, value: T) -> None: ...


class NodeArray(Pointer[int], Protocol):
    """One int32 per node."""


class EdgeArray(Pointer[int], Protocol):
    """One int32 per edge slot."""


class ArcArray(Pointer[int], Protocol):
    """One int32 per arc."""


class AdjacencyArray(Pointer[int], Protocol):
    """One int32 per entry of the adjacency lists."""


class MemberArray(Pointer[int], Protocol):
    """One int32 per entry of the groups' member lists."""


class WaveArray(Pointer[int], Protocol):
    """`WAVE_RECORD_SIZE` int32 per edge slot and wave."""


class GraphState(Protocol):
    """A growing graph. These annotations define the struct: each is one 64-bit field, in order."""

    rng_state: np.uint64
    node_count: int  # Includes the new node.
    final_node_count: int
    actor: int  # The node whose events are running.
    origin: int  # 1 + the index of the running mechanism, or 0 for the initial graph.
    edge_count: int
    slot_count: int  # Edges and free slots.
    slot_capacity: int
    free_slot_count: int
    adjacency_size: int  # The entries of the adjacency arrays that are in use.
    wedge_center_count: int
    isolated_count: int
    unlinked_isolated_count: int  # The prefix of `isolated_nodes` not known to link to the actor.
    changed_edge_count: int
    snapshot_slot_count: int
    snapshot_edge_count: int
    open_edge_candidate_count: int
    tracks_open_edges: int
    words_per_row: int  # Of `bitset`; a power of 2.
    bitset_is_hashed: int  # If set, several nodes share a bit, so a set bit may be no edge.
    remaining_operations: int  # For the actor. Ends an infinite loop in a mechanism.
    overflowed: int  # Set when an edge did not fit into the allocated arrays.
    mechanism_offset: int  # The running mechanism's entry in `dispatch_table`.
    max_snapshot_degree: int  # The maximum that any `snapshot_degree` has had.
    grid_size: int  # The number of cells along each side of the unit square.
    member_entry_count: int  # The entries of `group_members` that are in use.
    is_directed: int
    tracks_arcs: int  # Whether `arc_origin` and `arc_time` are kept up to date.
    step: int  # The node whose step is running, or 0 for the initial graph and between waves.
    max_edges: int
    attribute_count: int  # The columns of `attribute_values`.
    wave_count: int
    first_wave_size: int  # The number of pairs in `first_wave`.

    degree: NodeArray
    list_offset: NodeArray  # The start of the node's adjacency list.
    list_capacity: NodeArray
    snapshot_degree: NodeArray
    wedge_centers: NodeArray  # The nodes of degree 2 or more.
    wedge_center_index: NodeArray  # The node's index in `wedge_centers`.
    isolated_nodes: NodeArray  # Every node of snapshot degree 0, and some that once had it.
    is_listed_isolated: NodeArray
    scratch: NodeArray
    node_by_label: NodeArray  # The random permutation under which the graph is written.
    household_head: NodeArray  # The first member of the node's household.
    position_x: NodeArray  # In fixed point, or −1 for a node without a position.
    position_y: NodeArray
    cell_head: NodeArray  # By cell: its latest node, or −1.
    cell_next: NodeArray  # The node before this one in its cell, or −1.
    group: NodeArray  # −1 for a node without a group.
    group_offset: NodeArray  # By group: the start of its member list.
    group_size: NodeArray  # By group.
    group_members: MemberArray

    free_slots: EdgeArray
    changed_edges: EdgeArray  # The slots that changed since the snapshot.
    is_changed: EdgeArray
    open_edge_candidates: EdgeArray  # Contains every edge that is in no triangle.
    is_open_edge_candidate: EdgeArray
    edge_origin: EdgeArray  # The value of `origin` when the edge was added.

    head: ArcArray  # −1 in a free slot.
    snapshot_head: ArcArray
    arc_position: ArcArray  # The arc's index in its tail's adjacency list.
    arc_origin: ArcArray  # As `edge_origin`, or −1 if a directed graph lacks the arc.
    arc_time: ArcArray  # The value of `step` when the edge was added.
    wave_records: WaveArray

    adjacency_arcs: AdjacencyArray
    adjacency_nodes: AdjacencyArray  # The heads of `adjacency_arcs`.

    bitset: Pointer[np.uint64]  # The adjacency matrix, one row per node.

    # The growth loop sets these pointers.
    dispatch_table: Pointer[int]
    traits: Pointer[float]
    sufficient_statistics: Pointer[float]  # Per parameter: its event count, then its exposure.
    parameters: Pointer[float]
    node_rows: Pointer[int]  # The fields of `NodeInputs`, for this graph.
    attribute_values: Pointer[float]
    attribute_is_categorical: Pointer[int]
    first_wave: Pointer[int]


_INT32_ARRAYS = (NodeArray, EdgeArray, ArcArray, AdjacencyArray, MemberArray, WaveArray)
_NUMBA_TYPES: dict[object, object] = {
    int: types.int64,
    np.uint64: types.uint64,
    Pointer[int]: types.CPointer(types.int64),
    Pointer[np.uint64]: types.CPointer(types.uint64),
    Pointer[float]: types.CPointer(types.float64),
    **dict.fromkeys(_INT32_ARRAYS, types.CPointer(types.int32)),
}
_FIELD_TYPES = get_type_hints(GraphState)
_FIELD_INDICES = {name: index for index, name in enumerate(_FIELD_TYPES)}
_INT32_FIELDS = [name for name, annotation in _FIELD_TYPES.items() if annotation in _INT32_ARRAYS]


class _GraphStateType(types.Record):
    """A numba record whose fields may be pointers, for which NumPy has no dtype."""

    def __init__(self) -> None:
        fields = [
            (name, {"type": _NUMBA_TYPES[annotation], "offset": 8 * _FIELD_INDICES[name]})
            for name, annotation in _FIELD_TYPES.items()
        ]
        super().__init__(fields, size=8 * len(fields), aligned=True)
        self.name = "GraphState"

    @property
    def dtype(self) -> np.dtype:
        return np.dtype((np.void, self.size))

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return "GraphState", ()


register_model(_GraphStateType)(models.RecordModel)
GRAPH_STATE_TYPE = _GraphStateType()


def _mark_invariant(name: str) -> None:
    """Tell LLVM that a field never changes. It would otherwise reload it after every store."""

    @lower_getattr(_GraphStateType, name)
    def load_field(context: Any, builder: Any, struct_type: Any, struct: object) -> object:
        field_type = context.get_value_type(struct_type.typeof(name))
        address = cgutils.get_record_member(builder, struct, struct_type.offset(name), field_type)
        value = builder.load(address)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value


_INVARIANT_FIELDS = ("slot_capacity", "words_per_row", "bitset_is_hashed", "bitset")
for _name in (*_INVARIANT_FIELDS, "is_directed", "tracks_arcs", *_INT32_FIELDS):
    _mark_invariant(_name)


class GraphStorage(NamedTuple):
    """The memory of one `GraphState`: the struct, and the arrays that its pointers refer to."""

    struct: np.ndarray
    arrays: dict[str, np.ndarray]

    @property
    def overflowed(self) -> bool:
        return bool(self.struct[_FIELD_INDICES["overflowed"]])


def allocate_graph(
    node_count: int,
    slot_capacity: int,
    *,
    is_directed: bool = False,
    tracks_arcs: bool = False,
    wave_count: int = 0,
) -> GraphStorage:
    """Allocate an empty graph that can hold `node_count` nodes and `slot_capacity` edges.

    The keywords set the fields of their names.
    """
    lengths_by_type = {
        NodeArray: node_count + 1,
        EdgeArray: slot_capacity + 1,
        ArcArray: 2 * slot_capacity,
        WaveArray: WAVE_RECORD_SIZE * wave_count * slot_capacity,
        MemberArray: _MEMBER_ENTRIES_PER_NODE * node_count,
        AdjacencyArray: ADJACENCY_ENTRIES_PER_NODE * node_count
        + ADJACENCY_ENTRIES_PER_EDGE * slot_capacity,
    }
    lengths = [lengths_by_type[_FIELD_TYPES[name]] for name in _INT32_FIELDS]
    # One buffer takes less system time than one allocation per array.
    buffer = np.zeros(sum(lengths), np.int32)
    arrays: dict[str, np.ndarray] = dict(
        zip(_INT32_FIELDS, np.split(buffer, np.cumsum(lengths[:-1])), strict=True)
    )

    is_hashed = node_count > MAX_EXACT_BITSET_NODES
    block_count = 1 if is_hashed else 1 << ((node_count - 1) // BLOCK_BITS).bit_length()
    words_per_row = block_count * BLOCK_WORDS
    arrays["bitset"] = allocate_aligned_words(node_count * words_per_row)

    values = {name: array.ctypes.data for name, array in arrays.items()}
    values.update(
        slot_capacity=slot_capacity,
        words_per_row=words_per_row,
        bitset_is_hashed=is_hashed,
        is_directed=is_directed,
        tracks_arcs=tracks_arcs,
        wave_count=wave_count,
    )
    struct = np.array([values.get(name, 0) for name in _FIELD_TYPES], np.uint64)
    return GraphStorage(struct, arrays)


@intrinsic
def get_pointer(typing_context: object, array_type: Any) -> object:
    """In compiled code, `get_pointer(array)` returns a raw pointer to the array's data."""

    def generate(context: Any, builder: object, signature: object, arguments: tuple) -> object:
        return context.make_array(array_type)(context, builder, arguments[0]).data

    return types.CPointer(array_type.dtype)(array_type), generate


@intrinsic
def view_as_graph(typing_context: object, array_type: object) -> object:
    """In compiled code, `view_as_graph(storage.struct)` returns the `GraphState`."""

    def generate(context: Any, builder: Any, signature: object, arguments: tuple) -> object:
        data = context.make_array(array_type)(context, builder, arguments[0]).data
        return builder.bitcast(data, context.get_value_type(GRAPH_STATE_TYPE))

    return GRAPH_STATE_TYPE(array_type), generate


@jit_internal
def clear_graph(g: GraphState) -> None:
    """Remove all nodes and edges, in time proportional to their number."""
    for word in range(g.node_count * g.words_per_row):
        g.bitset[word] = np.uint64(0)
    for edge in range(g.slot_count):
        g.is_changed[edge] = 0
        g.is_open_edge_candidate[edge] = 0
    if g.member_entry_count:
        for group in range(g.final_node_count):
            g.group_size[group] = 0
    g.member_entry_count = 0
    g.grid_size = 0
    g.origin = 0
    g.step = 0
    g.node_count = 0
    g.edge_count = 0
    g.slot_count = 0
    g.free_slot_count = 0
    g.adjacency_size = 0
    g.wedge_center_count = 0
    g.isolated_count = 0
    g.changed_edge_count = 0
    g.snapshot_slot_count = 0
    g.open_edge_candidate_count = 0
    g.tracks_open_edges = 0
    g.overflowed = 0
    g.max_snapshot_degree = 0
