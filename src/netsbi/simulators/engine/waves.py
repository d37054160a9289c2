"""The compiled loop that evolves the first wave of a network whose nodes do not change.

Between two waves, every node takes one step of the model, in a random order. Afterwards `g` holds
the union of the waves, and `g.arc_time` has each wave's direction code in two bits. It is 0 until
then, because `g.step` stays 0.
"""

from numba import int64

from netsbi._utils.jit import jit_inline
from netsbi.simulators.engine import rng
from netsbi.simulators.engine.dispatch import (
    ARRIVAL_HOOK_INDEX,
    STEP_INDEX,
    call_address,
    jit_graph_function,
)
from netsbi.simulators.engine.graph_mutation import add_edge, add_link, add_node, set_actor
from netsbi.simulators.engine.graph_queries import (
    find_arc,
    get_direction_code,
    get_endpoints,
    has_edge,
)
from netsbi.simulators.engine.graph_struct import WAVE_RECORD_SIZE, GraphState

BITS_PER_WAVE = 2
_OUTGOING_BITS = 0x15555555  # `OUTGOING` in every wave.


@jit_inline
def _build_first_wave(g: GraphState) -> None:
    for node in range(g.final_node_count):
        add_node(g)
        if g.dispatch_table[ARRIVAL_HOOK_INDEX]:
            call_address(g.dispatch_table[ARRIVAL_HOOK_INDEX], g)
        g.node_by_label[g.node_rows[node]] = node
        g.scratch[node] = node
    for index in range(g.first_wave_size):
        source = int64(g.node_by_label[g.first_wave[2 * index]])
        add_link(g, source, int64(g.node_by_label[g.first_wave[2 * index + 1]]))


@jit_inline
def _step_all_nodes(g: GraphState) -> None:
    """Run each node's step, in the order of a Fisher-Yates shuffle of `g.scratch`."""
    for position in range(g.node_count):
        if g.edge_count <= g.max_edges:
            index = position + rng.sample_integer(g, g.node_count - position)
            node = int64(g.scratch[index])
            g.scratch[index] = g.scratch[position]
            g.scratch[position] = node
            set_actor(g, node)
            call_address(g.dispatch_table[STEP_INDEX], g)


@jit_inline
def _record_wave(g: GraphState, wave: int, record_size: int) -> int:
    """Append each edge's endpoints and shifted direction code to `g.wave_records`."""
    for edge in range(g.slot_count):
        u, v = get_endpoints(g, edge)
        if u >= 0:
            g.wave_records[record_size] = u
            g.wave_records[record_size + 1] = v
            code = get_direction_code(g, 2 * edge)
            g.wave_records[record_size + 2] = code << (BITS_PER_WAVE * wave)
            record_size += WAVE_RECORD_SIZE
    return record_size


@jit_inline
def _build_union(g: GraphState, record_size: int) -> None:
    g.origin = 0
    for start in range(0, record_size, WAVE_RECORD_SIZE):
        u = int64(g.wave_records[start])
        v = int64(g.wave_records[start + 1])
        if not has_edge(g, u, v):
            add_edge(g, u, v)
        arc = find_arc(g, u, v)
        codes = g.wave_records[start + 2]
        g.arc_time[arc] |= codes
        g.arc_time[arc ^ 1] |= (codes >> 1) & _OUTGOING_BITS | (codes & _OUTGOING_BITS) << 1


@jit_graph_function
def simulate_waves(g: GraphState) -> None:
    if g.max_edges < 0:
        return
    _build_first_wave(g)
    record_size = _record_wave(g, 0, 0)
    for wave in range(1, g.wave_count):
        _step_all_nodes(g)
        record_size = _record_wave(g, wave, record_size)
    if g.edge_count <= g.max_edges:
        _build_union(g, record_size)
