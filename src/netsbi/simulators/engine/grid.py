"""Node positions in the unit square, and a grid of linked lists for nearest-neighbor search."""

import math

from numba import int64

from netsbi._utils.jit import jit_inline
from netsbi.simulators.engine.graph_queries import has_edge
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.node_sampling import NONE

_POSITION_BITS = 24
_MAX_COORDINATE = 2**_POSITION_BITS - 1
_MAX_NODES_PER_CELL = 4  # At this mean, the grid is rebuilt with half as many per cell.


@jit_inline
def _to_fixed_point(coordinate: float) -> int:
    return int(coordinate * _MAX_COORDINATE + 0.5)


@jit_inline
def _get_cell_index(g: GraphState, coordinate: int) -> int:
    return (coordinate * g.grid_size) >> _POSITION_BITS


@jit_inline
def get_position(g: GraphState, node: int) -> tuple[float, float]:
    return g.position_x[node] / _MAX_COORDINATE, g.position_y[node] / _MAX_COORDINATE


@jit_inline
def insert_newest_node(g: GraphState, x: float, y: float) -> None:
    """Store the newest node's position, in amortized constant time."""
    first_node = g.node_count - 1
    g.position_x[first_node] = _to_fixed_point(x)
    g.position_y[first_node] = _to_fixed_point(y)
    if g.node_count > _MAX_NODES_PER_CELL * g.grid_size**2:
        g.grid_size = int(math.sqrt(2 * g.node_count / _MAX_NODES_PER_CELL)) + 1
        for cell in range(g.grid_size**2):
            g.cell_head[cell] = NONE
        first_node = 0
    for node in range(first_node, g.node_count):
        if g.position_x[node] >= 0:
            row = _get_cell_index(g, g.position_y[node])
            cell = row * g.grid_size + _get_cell_index(g, g.position_x[node])
            g.cell_next[node] = g.cell_head[cell]
            g.cell_head[cell] = node


@jit_inline
def find_nearest_unlinked(g: GraphState, source: int, x: float, y: float) -> int:
    """Search rings of cells around a point for the nearest node that `source` can link to."""
    point_x = _to_fixed_point(x)
    point_y = _to_fixed_point(y)
    center_column = _get_cell_index(g, point_x)
    center_row = _get_cell_index(g, point_y)
    cell_width = 2**_POSITION_BITS / max(g.grid_size, 1)
    left_margin = point_x - center_column * cell_width
    lower_margin = point_y - center_row * cell_width
    margin = min(left_margin, lower_margin, cell_width - max(left_margin, lower_margin))
    nearest = NONE
    min_squared_distance = 2**62
    for radius in range(g.grid_size):
        for row in range(max(center_row - radius, 0), min(center_row + radius + 1, g.grid_size)):
            stride = 1 if abs(row - center_row) == radius else 2 * radius
            column = center_column - radius
            while column <= center_column + radius:
                is_inside = 0 <= column < g.grid_size
                node = int64(g.cell_head[row * g.grid_size + column]) if is_inside else NONE
                while node != NONE:
                    offset_x = g.position_x[node] - point_x
                    offset_y = g.position_y[node] - point_y
                    squared_distance = offset_x * offset_x + offset_y * offset_y
                    is_nearer = squared_distance < min_squared_distance and node != source
                    if is_nearer and not has_edge(g, source, node):
                        nearest = node
                        min_squared_distance = squared_distance
                    node = int64(g.cell_next[node])
                column += stride
        if min_squared_distance <= (radius * cell_width + margin) ** 2:
            break
    return nearest
