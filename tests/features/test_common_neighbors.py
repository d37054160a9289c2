import networkx as nx
import numba
import numpy as np
import pytest

from netsbi import Graphs
from netsbi.features.common_neighbors import MAX_HUB_DEGREE, compute_common_neighbor_stats
from netsbi.graphs.adjacency import unpack_graph


@numba.njit
def compute_stats(arrays):
    return compute_common_neighbor_stats(unpack_graph(arrays, 0))


@pytest.mark.parametrize(
    ("edge_count", "has_hub"),
    [
        pytest.param(900, False, id="lists of endpoints"),
        pytest.param(9000, False, id="dense rows"),
        pytest.param(40_000, False, id="bit rows of two blocks"),
        pytest.param(40_000, True, id="a hub excludes bit rows"),
    ],
)
def test_each_algorithm_matches_the_squared_adjacency_matrix(edge_count, has_hub):
    graph = nx.gnm_random_graph(600, edge_count, seed=0)
    if has_hub:
        graph.add_edges_from((0, v) for v in range(1, 600))
    matrix = nx.to_numpy_array(graph)
    degrees = matrix.sum(axis=0)
    common_counts = matrix * (degrees <= MAX_HUB_DEGREE) @ matrix
    np.fill_diagonal(common_counts, 0)
    jaccard = common_counts / np.maximum(np.add.outer(degrees, degrees) - common_counts, 1)
    actual = compute_stats(Graphs.from_object(graph).load().arrays)
    assert np.array_equal(actual.four_cycles, (common_counts * (common_counts - 1)).sum(axis=0) / 2)
    assert np.array_equal(actual.max_common_neighbors, common_counts.max(axis=0))
    assert actual.max_jaccard == pytest.approx(jaccard.max(axis=0))
