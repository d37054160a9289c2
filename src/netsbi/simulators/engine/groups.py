"""Groups of nodes, each with a member list that can be sampled in constant time."""

from numba import int64

from netsbi._utils.jit import jit_inline
from netsbi.simulators.engine import rng
from netsbi.simulators.engine.graph_struct import GraphState


@jit_inline
def insert_newest_node(g: GraphState, group: int) -> None:
    """Append the newest node to a group. A full list moves to a range of twice its length."""
    size = g.group_size[group]
    if size & (size - 1) == 0:  # Capacities are powers of 2.
        new_offset = g.member_entry_count
        for index in range(size):
            g.group_members[new_offset + index] = g.group_members[g.group_offset[group] + index]
        g.group_offset[group] = new_offset
        g.member_entry_count += max(2 * size, 1)
    g.group_members[g.group_offset[group] + size] = g.node_count - 1
    g.group_size[group] = size + 1
    g.group[g.node_count - 1] = group


@jit_inline
def sample_member(g: GraphState, group: int) -> int:
    index = rng.sample_integer(g, g.group_size[group])
    return int64(g.group_members[g.group_offset[group] + index])
