import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from strategies import seeds

from netsbi import Graphs
from netsbi.features.clique_partition import compute_clique_sizes
from netsbi.features.triangle_subgraph import extract_triangle_subgraphs


@given(st.lists(st.integers(3, 7), min_size=2, max_size=8))
def test_partition_recovers_cliques_that_are_joined_by_single_edges(sizes):
    graph = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    nx.add_path(graph, np.cumsum(sizes).tolist()[:-1] + [0])  # noqa: RUF005
    actual = compute_clique_sizes(Graphs.from_networkx([graph]).load())
    np.testing.assert_array_equal(actual, np.repeat(sizes, sizes))


@given(st.floats(0.05, 0.9), seeds)
def test_each_clique_size_has_whole_cliques_within_the_degrees(density, seed):
    batch = Graphs.from_networkx([nx.gnp_random_graph(25, density, seed)]).load()
    sizes = compute_clique_sizes(batch)
    assert np.all((sizes >= 1) & (sizes <= batch.degrees + 1))
    assert all(count % size == 0 for size, count in zip(*np.unique_counts(sizes), strict=True))


@given(st.floats(0, 0.4), seeds)
def test_triangle_subgraph_is_the_3_truss(density, seed):
    graphs = [nx.gnp_random_graph(size, density, seed) for size in (20, 9, 14)]
    subgraphs = Graphs([extract_triangle_subgraphs(Graphs.from_networkx(graphs).load())])
    for graph, actual in zip(graphs, subgraphs, strict=True):
        expected = nx.convert_node_labels_to_integers(nx.k_truss(graph, 3), ordering="sorted")
        assert nx.utils.edges_equal(actual.edges, expected.edges)
        assert len(actual) == max(len(expected), 1)
