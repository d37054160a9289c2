"""Summaries of the degree distribution and of degree correlations."""

import math
from typing import NamedTuple

import numpy as np

from netsbi._utils.jit import jit_inline, jit_internal
from netsbi.features.kernel_utils import divide_or_zero
from netsbi.graphs.adjacency import Adjacency, get_arcs, get_degree, get_node_count
from netsbi.graphs.array_types import IntArray

_MAX_COUNTED_DEGREE = 4


class DegreeSummaries(NamedTuple):
    """The field names are public column names. A value that is undefined is 0.

    `degree_d` counts the nodes of degree d, and `log_degree` is log(1 + degree).
    """

    degree_1: int
    degree_2: int
    degree_3: int
    degree_4: int
    degree_q25: int
    degree_median: int
    degree_q75: int
    degree_q95: int
    degree_skewness: float
    log_degree_mean: float
    log_degree_sd: float
    assortativity: float
    neighbour_degree_mean: float


@jit_internal
def sort_nodes_by_degree(graph: Adjacency, nodes: IntArray) -> IntArray:
    """Return `nodes`, a union of components, in ascending order of degree. The sort is stable."""
    starts = np.zeros(len(nodes) + 1, np.int64)
    for u in nodes:
        starts[get_degree(graph, u) + 1] += 1
    for degree in range(len(nodes)):
        starts[degree + 1] += starts[degree]
    sorted_nodes = np.empty(len(nodes), np.uint32)
    for u in nodes:
        sorted_nodes[starts[get_degree(graph, u)]] = u
        starts[get_degree(graph, u)] += 1
    return sorted_nodes


@jit_inline
def _find_quantile(histogram: IntArray, rank: float) -> int:
    """Return the smallest value whose cumulative count reaches `rank`."""
    value = 0
    cumulative_count = histogram[0]
    while cumulative_count < rank:
        value += 1
        cumulative_count += histogram[value]
    return value


@jit_internal
def compute_degree_summaries(graph: Adjacency) -> DegreeSummaries:
    node_count = get_node_count(graph)
    arc_count = len(graph.neighbors)
    histogram = np.zeros(node_count + _MAX_COUNTED_DEGREE + 1, np.int64)
    square_sum = 0.0
    cube_sum = 0.0
    arc_product_sum = 0.0
    log_sum = 0.0
    log_square_sum = 0.0
    neighbor_mean_sum = 0.0
    for u in range(node_count):
        degree = get_degree(graph, u)
        neighbor_degree_sum = 0
        for arc in get_arcs(graph, u):
            neighbor_degree_sum += get_degree(graph, graph.neighbors[arc])
        histogram[degree] += 1
        square_sum += degree * degree
        cube_sum += float(degree) ** 3
        arc_product_sum += degree * neighbor_degree_sum
        log_sum += math.log1p(degree)
        log_square_sum += math.log1p(degree) ** 2
        neighbor_mean_sum += divide_or_zero(neighbor_degree_sum, degree)
    divisor = max(node_count, 1)
    mean = arc_count / divisor
    variance = max(square_sum / divisor - mean**2, 0)
    third_central_moment = cube_sum / divisor - 3 * mean * variance - mean**3
    log_mean = log_sum / divisor
    return DegreeSummaries(
        degree_1=histogram[1],
        degree_2=histogram[2],
        degree_3=histogram[3],
        degree_4=histogram[4],
        degree_q25=_find_quantile(histogram, 0.25 * node_count),
        degree_median=_find_quantile(histogram, 0.5 * node_count),
        degree_q75=_find_quantile(histogram, 0.75 * node_count),
        degree_q95=_find_quantile(histogram, 0.95 * node_count),
        degree_skewness=divide_or_zero(third_central_moment, variance**1.5),
        log_degree_mean=log_mean,
        log_degree_sd=math.sqrt(max(log_square_sum / divisor - log_mean**2, 0)),
        assortativity=divide_or_zero(
            arc_product_sum * arc_count - square_sum**2, cube_sum * arc_count - square_sum**2
        ),
        neighbour_degree_mean=neighbor_mean_sum / divisor,
    )
