"""The operations that a mechanism can apply to a growing graph `g`.

Nodes are numbered in order of arrival, and d is a node's degree when the acting node began its
events. A draw that finds no node returns `NONE`, which `link` and `unlink` ignore. Any other
invalid node number raises ValueError, so a mechanism cannot corrupt the graph.

In a directed graph, `link`, `unlink`, `linked` and `unlinked` concern the arc from the first node
or the acting node. Degrees, neighbors and edges are those of the linked pairs, in any direction.
"""

import math

from numba import int64, uint64

from netsbi._utils.jit import jit_inline
from netsbi.simulators.engine import graph_mutation, graph_queries, grid, groups, node_sampling, rng
from netsbi.simulators.engine.dispatch import (
    ATTRIBUTE_COUNT,
    FIRST_ATTRIBUTE,
    FIRST_PARAMETER,
    FIRST_STATE_TRAIT,
    FIRST_TRAIT,
    PARAMETER_COUNT,
    TRAITS_PER_NODE,
)
from netsbi.simulators.engine.graph_struct import GraphState

NONE = node_sampling.NONE


@jit_inline
def _count_operation(g: GraphState) -> None:
    g.remaining_operations -= 1
    if g.remaining_operations < 0:
        raise ValueError(
            "a mechanism does not finish within 200,000,000 operations per node; "
            "check it for an infinite loop"
        )


@jit_inline
def _require_node(g: GraphState, node: int) -> None:
    _count_operation(g)
    if uint64(node) >= uint64(g.node_count):
        raise ValueError("a mechanism used a node that does not exist (is it ops.NONE?)")


@jit_inline
def uniform(g: GraphState) -> float:
    """Sample uniformly from [0, 1)."""
    _count_operation(g)
    return rng.sample_uniform(g)


@jit_inline
def normal(g: GraphState) -> float:
    """Sample from the standard normal distribution."""
    _count_operation(g)
    return rng.sample_normal(g)


@jit_inline
def poisson(g: GraphState, rate: float) -> int:
    """Sample a Poisson count. `rate` must be between 0 and 100,000."""
    _count_operation(g)
    if not 0 <= rate <= rng.MAX_RATE:
        raise ValueError("the rate of ops.poisson must be between 0 and 100,000")
    return rng.sample_poisson(g, rate)


@jit_inline
def new_node(g: GraphState) -> int:
    """Return the acting node: the one that has just arrived, a founder, or a late event's node.

    Its number is also the count of the nodes that arrived before it.
    """
    return g.actor


@jit_inline
def get_node_count(g: GraphState) -> int:
    """Return the number of nodes that have arrived."""
    return g.node_count


@jit_inline
def degree(g: GraphState, node: int) -> int:
    """Return the current degree of `node`."""
    _require_node(g, node)
    return int64(g.degree[node])


@jit_inline
def arrival_degree(g: GraphState, node: int) -> int:
    """Return d, the degree that `node` had when the acting node began its events."""
    _require_node(g, node)
    return int64(g.snapshot_degree[node])


@jit_inline
def degree_bound(g: GraphState) -> int:
    """Return an upper bound on d over all nodes, for rejection sampling."""
    return g.max_snapshot_degree


@jit_inline
def neighbour(g: GraphState, node: int, index: int) -> int:
    """Return neighbor `index` of `node`, for 0 <= index < degree. Unlinking changes their order."""
    if not 0 <= index < degree(g, node):
        raise ValueError("a mechanism called ops.neighbour with an index outside 0 to degree - 1")
    return graph_queries.get_neighbor(g, node, index)


@jit_inline
def linked(g: GraphState, u: int, v: int) -> bool:
    """Return whether there is an edge between `u` and `v`."""
    _require_node(g, u)
    _require_node(g, v)
    return graph_queries.has_link(g, u, v)


@jit_inline
def link(g: GraphState, u: int, v: int) -> bool:
    """Add an edge. Return False and do nothing if it exists, `u == v`, or either is `NONE`."""
    if u == NONE or v == NONE:
        return False
    _require_node(g, u)
    _require_node(g, v)
    return graph_mutation.add_link(g, int64(u), int64(v))


@jit_inline
def unlink(g: GraphState, u: int, v: int) -> bool:
    """Remove the edge between `u` and `v`. Return False if there is none."""
    if u == NONE or v == NONE:
        return False
    _require_node(g, u)
    _require_node(g, v)
    return graph_mutation.remove_link(g, int64(u), int64(v))


@jit_inline
def unlink_random_edge(g: GraphState) -> bool:
    """Remove a uniformly drawn edge. Return False if there is none."""
    _count_operation(g)
    while g.edge_count:
        edge = rng.sample_integer(g, g.slot_count)
        if g.head[2 * edge] >= 0:
            graph_mutation.remove_edge(g, edge)
            return True
    return False


@jit_inline
def unlink_open_edge(g: GraphState) -> bool:
    """Remove an edge drawn uniformly among those in no triangle. Return False if there is none."""
    _count_operation(g)
    if not g.tracks_open_edges:
        g.tracks_open_edges = 1
        for edge in range(g.slot_count):
            graph_mutation.mark_open_edge_candidate(g, edge)
    while g.open_edge_candidate_count:
        index = rng.sample_integer(g, g.open_edge_candidate_count)
        edge = graph_mutation.pop_open_edge_candidate(g, index)
        u, v = graph_queries.get_endpoints(g, edge)
        if u >= 0 and not graph_queries.has_common_neighbor(g, u, v):
            graph_mutation.remove_open_edge(g, edge)
            return True
    return False


@jit_inline
def random_node(g: GraphState, unlinked: bool = False) -> int:
    """Sample another node uniformly; with `unlinked`, one not linked to the acting node."""
    _count_operation(g)
    return node_sampling.sample_uniformly(g, unlinked)


@jit_inline
def node_by_degree(g: GraphState, unlinked: bool = False) -> int:
    """Sample a node with weight d; with `unlinked`, another one not linked to the acting node."""
    _count_operation(g)
    return node_sampling.sample_by_degree(g, unlinked)


@jit_inline
def node_by_inverse_degree(g: GraphState, unlinked: bool = False) -> int:
    """Sample a node with weight 1 / (d + 10⁻⁴). `unlinked` is as in `random_node`."""
    _count_operation(g)
    return node_sampling.sample_by_inverse_degree(g, unlinked)


@jit_inline
def random_centre(g: GraphState) -> int:
    """Sample uniformly among the nodes with two or more neighbors, the new node included."""
    _count_operation(g)
    if not g.wedge_center_count:
        return NONE
    return int64(g.wedge_centers[rng.sample_integer(g, g.wedge_center_count)])


@jit_inline
def random_neighbour(g: GraphState, node: int) -> int:
    """Sample a neighbor uniformly. Return `NONE` if `node` is `NONE` or isolated."""
    if node == NONE or degree(g, node) == 0:
        return NONE
    return graph_queries.get_neighbor(g, node, rng.sample_integer(g, g.degree[node]))


@jit_inline
def two_neighbours(g: GraphState, node: int) -> tuple[int, int]:
    """Sample two distinct neighbors uniformly. Return `NONE` twice if there are no two."""
    if node == NONE or degree(g, node) < 2:
        return NONE, NONE
    first, second = rng.sample_distinct_pair(g, g.degree[node])
    return graph_queries.get_neighbor(g, node, first), graph_queries.get_neighbor(g, node, second)


@jit_inline
def _get_trait_index(g: GraphState, node: int, slot: int, entry_field: int) -> int:
    _require_node(g, node)
    if not 0 <= slot < TRAITS_PER_NODE:
        raise ValueError("a mechanism used a trait slot outside 0 to 3")
    first_trait = g.dispatch_table[g.mechanism_offset + entry_field]
    if first_trait < 0:
        raise ValueError(
            "a mechanism that uses traits must declare `on_arrival`, which sets them, "
            "and one that uses ops.get_state must declare `state`"
        )
    return first_trait + node * TRAITS_PER_NODE + slot


@jit_inline
def trait(g: GraphState, node: int, slot: int = 0) -> float:
    """Return the value that this mechanism stores for `node` in `slot` (0 to 3), initially 0."""
    return g.traits[_get_trait_index(g, node, slot, FIRST_TRAIT)]


@jit_inline
def set_trait(g: GraphState, node: int, value: float, slot: int = 0) -> None:
    """Store the finite `value` for `node` in `slot` (0 to 3). Each mechanism has its own slots."""
    if not math.isfinite(value):
        raise ValueError("a mechanism set a trait that is not finite")
    g.traits[_get_trait_index(g, node, slot, FIRST_TRAIT)] = value


@jit_inline
def parameter(g: GraphState, index: int = 0) -> float:
    """Return the mechanism's own parameter `index`, in the order of its prior."""
    if not 0 <= index < g.dispatch_table[g.mechanism_offset + PARAMETER_COUNT]:
        raise ValueError("a mechanism used a parameter index that its prior does not have")
    return g.parameters[g.dispatch_table[g.mechanism_offset + FIRST_PARAMETER] + index]


@jit_inline
def get_state(g: GraphState, node: int, slot: int = 0) -> float:
    """Return the trait that this mechanism's node state stores for `node` in `slot` (0 to 3)."""
    return g.traits[_get_trait_index(g, node, slot, FIRST_STATE_TRAIT)]


@jit_inline
def join_household(g: GraphState, member: int) -> None:
    """Put the newest node into the household of `member`."""
    g.household_head[g.node_count - 1] = get_household_head(g, member)


@jit_inline
def get_household_head(g: GraphState, node: int) -> int:
    """Return the first member of the household of `node`, which is `node` if it lives alone."""
    _require_node(g, node)
    return int64(g.household_head[node])


@jit_inline
def _require_point(g: GraphState, x: float, y: float) -> None:
    _count_operation(g)
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise ValueError("a mechanism used a point outside the unit square")


@jit_inline
def set_position(g: GraphState, x: float, y: float) -> None:
    """Give the newest node its position in the unit square. A node has only one."""
    _require_point(g, x, y)
    if g.position_x[g.node_count - 1] >= 0:
        raise ValueError("ops.set_position was called twice for one node; share one node state")
    grid.insert_newest_node(g, x, y)


@jit_inline
def get_position(g: GraphState, node: int) -> tuple[float, float]:
    """Return the position that `set_position` gave `node`."""
    _require_node(g, node)
    if g.position_x[node] < 0:
        raise ValueError("a mechanism read the position of a node that has none")
    return grid.get_position(g, node)


@jit_inline
def find_nearest_unlinked(g: GraphState, source: int, x: float, y: float) -> int:
    """Return the node nearest to a point, among the others that `source` has no edge to."""
    _require_node(g, source)
    _require_point(g, x, y)
    return grid.find_nearest_unlinked(g, int64(source), x, y)


@jit_inline
def join_group(g: GraphState, group: int) -> None:
    """Put the newest node into its one group. `group` wraps around at the final node count."""
    _count_operation(g)
    if g.group[g.node_count - 1] >= 0:
        raise ValueError("ops.join_group was called twice for one node; share one node state")
    groups.insert_newest_node(g, group % g.final_node_count)


@jit_inline
def get_group(g: GraphState, node: int) -> int:
    """Return the group of `node`, or `NONE` if it has none."""
    _require_node(g, node)
    return int64(g.group[node])


@jit_inline
def sample_group_member(g: GraphState, node: int) -> int:
    """Sample uniformly from the group of `node`, `node` included. `NONE` if it has no group."""
    group = get_group(g, node)
    return NONE if group == NONE else groups.sample_member(g, group)


@jit_inline
def is_directed(g: GraphState) -> bool:
    """Return whether the graph is directed. If not, each edge counts as two arcs below."""
    return g.is_directed != 0


@jit_inline
def get_edge_count(g: GraphState) -> int:
    """Return the number of linked pairs."""
    return g.edge_count


@jit_inline
def get_in_degree(g: GraphState, node: int) -> int:
    """Return the current number of arcs to `node`."""
    _require_node(g, node)
    return graph_queries.count_arcs(g, node, True)


@jit_inline
def get_out_degree(g: GraphState, node: int) -> int:
    """Return the current number of arcs from `node`."""
    _require_node(g, node)
    return graph_queries.count_arcs(g, node, False)


@jit_inline
def has_common_neighbor(g: GraphState, u: int, v: int) -> bool:
    """Return whether a third node is linked with both `u` and `v`, in any direction."""
    _require_node(g, u)
    _require_node(g, v)
    return graph_queries.has_common_neighbor(g, u, v)


@jit_inline
def _sample_stored_arc(g: GraphState, must_exist: bool) -> tuple[int, int]:
    _count_operation(g)
    while g.edge_count:
        arc = rng.sample_integer(g, 2 * g.slot_count)
        if g.head[arc] >= 0 and (not must_exist or graph_queries.is_arc_present(g, arc)):
            return int64(g.head[arc ^ 1]), int64(g.head[arc])
    return NONE, NONE


@jit_inline
def sample_edge(g: GraphState) -> tuple[int, int]:
    """Sample a linked pair uniformly, in a random order. Return `NONE` twice if there is none."""
    return _sample_stored_arc(g, False)


@jit_inline
def sample_arc(g: GraphState) -> tuple[int, int]:
    """Sample an arc uniformly, as its source and target. Return `NONE` twice if there is none."""
    return _sample_stored_arc(g, True)


@jit_inline
def sample_successor(g: GraphState, node: int) -> int:
    """Sample uniformly among the targets of the arcs from `node`. `NONE` if there is none."""
    if node == NONE or degree(g, node) == 0:
        return NONE
    return node_sampling.sample_directed_neighbor(g, node, False)


@jit_inline
def sample_predecessor(g: GraphState, node: int) -> int:
    """Sample uniformly among the sources of the arcs to `node`. `NONE` if there is none."""
    if node == NONE or degree(g, node) == 0:
        return NONE
    return node_sampling.sample_directed_neighbor(g, node, True)


@jit_inline
def _get_attribute_column(g: GraphState, index: int) -> int:
    if not 0 <= index < g.dispatch_table[g.mechanism_offset + ATTRIBUTE_COUNT]:
        raise ValueError("a mechanism used an attribute index that its `attributes` do not have")
    return g.dispatch_table[g.mechanism_offset + FIRST_ATTRIBUTE] + index


@jit_inline
def get_attribute(g: GraphState, node: int, index: int = 0) -> float:
    """Return the mechanism's attribute `index` of `node`: a number, or a category's code."""
    _require_node(g, node)
    return g.attribute_values[node * g.attribute_count + _get_attribute_column(g, index)]


@jit_inline
def is_categorical(g: GraphState, index: int = 0) -> bool:
    """Return whether the mechanism's attribute `index` is categorical."""
    return g.attribute_is_categorical[_get_attribute_column(g, index)] != 0
