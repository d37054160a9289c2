"""Each statistic of direction, attributes and time against networkx, SciPy or its definition."""

import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import optimize, special

from netsbi import Graphs
from netsbi.features.columns import attachment, triangles
from netsbi.features.columns.tables import (
    compute_column_features,
    compute_column_histograms,
    compute_column_statistics,
    compute_extended_statistics,
)
from netsbi.features.structural import compute_structural_statistics
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import DIRECTION, build_graph_from_records, permute_nodes


def create_batch(seed, *, node_count=30, record_count=200, period_count=0, wave_count=0):
    """Return a directed graph with skewed degrees, two incomplete attributes and optional times."""
    rng = np.random.default_rng(seed)
    endpoints = (node_count * rng.random((record_count, 2)) ** 1.5).astype(int)
    time_count = period_count or wave_count
    batch = build_graph_from_records(
        node_count,
        endpoints,
        directed=True,
        times=rng.integers(time_count, size=record_count) if time_count else None,
        wave_count=wave_count,
    )
    values = np.arange(node_count) + rng.normal(0, 5, (2, node_count))
    values[rng.random(values.shape) < 0.1] = np.nan
    groups, ages = values.astype(np.float32)
    return replace(batch, node_columns={"category:group": abs(groups) // 10, "number:age": ages})


def compute_statistics_by_graph(batches):
    batch = CsrGraphBatch.concatenate(batches)
    statistics = compute_column_statistics(batch)
    for index, graph in enumerate(Graphs([batch])):
        yield graph, {name: values[index] for name, values in statistics.items()}


def assert_statistics(actual, expected):
    assert {name: actual[name] for name in expected} == pytest.approx(expected, abs=2e-5)


def test_directed_statistics_and_assortativity_match_networkx():
    batches = [create_batch(seed, record_count=count) for seed, count in enumerate([25, 200, 900])]
    for graph, actual in compute_statistics_by_graph(batches):
        in_degrees = [degree for _, degree in graph.in_degree]
        out_degrees = [degree for _, degree in graph.out_degree]
        mutual_count = graph.to_undirected(reciprocal=True).number_of_edges()
        grouped, aged = (
            graph.subgraph(nx.get_node_attributes(graph, name)).to_undirected()
            for name in ("group", "age")
        )
        expected = {
            "reciprocity": nx.overall_reciprocity(graph),
            "mutual_dyads": mutual_count,
            "asymmetric_dyads": graph.number_of_edges() - 2 * mutual_count,
            "in_degree_sd": np.std(in_degrees),
            "out_degree_sd": np.std(out_degrees),
            "max_in_degree": max(in_degrees),
            "max_out_degree": max(out_degrees),
            "in_degree_0": in_degrees.count(0),
            "out_degree_0": out_degrees.count(0),
            "in_out_correlation": np.corrcoef(in_degrees, out_degrees)[0, 1],
            **{f"triad_{name}": count for name, count in nx.triadic_census(graph).items()},
            "assortativity:group": nx.attribute_assortativity_coefficient(grouped, "group"),
            "assortativity:age": nx.numeric_assortativity_coefficient(aged, "age"),
        }
        assert actual.keys() == expected.keys()
        assert_statistics(actual, expected)


def test_degree_histograms_count_larger_degrees_in_their_last_bin():
    batch = create_batch(0)
    [graph] = Graphs([batch])
    for name, histograms in compute_column_histograms(batch, 6).items():
        degrees = [min(degree, 5) for _, degree in getattr(graph, name)]
        np.testing.assert_array_equal(histograms[0], np.bincount(degrees, minlength=6))


def test_two_paths_match_the_squared_adjacency_matrix():
    batch = create_batch(1, record_count=900)  # It has more triangles than arcs.
    [graph] = Graphs([batch])
    arcs = nx.to_numpy_array(graph)
    edges = np.maximum(arcs, arcs.T)
    sources, targets = batch.to_edge_index()
    actual = triangles.count_two_paths(batch, batch.arc_columns[DIRECTION])
    np.testing.assert_array_equal(actual.common, (edges @ edges)[sources, targets])
    np.testing.assert_array_equal(actual.transitive, (arcs @ arcs)[sources, targets])
    np.testing.assert_array_equal(actual.cyclic, (arcs @ arcs)[targets, sources])


def maximize_attachment_likelihood(transitions):
    """Return the exponent for pairs of an undirected graph and the edges that it gains next."""

    def compute_loss(exponent):
        loss = 0
        for before, new_edges in transitions:
            log_weights = {u: exponent * np.log(degree) for u, degree in before.degree if degree}
            for u in filter(log_weights.__contains__, itertools.chain(*new_edges)):
                loss += special.logsumexp(list(log_weights.values())) - log_weights[u]
        return loss

    return optimize.minimize_scalar(compute_loss, bounds=(-3, 3), options={"xatol": 1e-3}).x


def test_date_statistics_match_a_replay_in_networkx():
    batches = [create_batch(2, node_count=60, period_count=9), create_batch(3, period_count=4)]
    for directed_graph, actual in compute_statistics_by_graph(batches):
        graph = directed_graph.to_undirected()
        transitions = []
        for period in range(9):
            before = nx.empty_graph(graph)
            before.add_edges_from(edge for *edge, time in graph.edges(data="time") if time < period)
            new_edges = [edge for *edge, time in graph.edges(data="time") if time == period]
            transitions.append((before, new_edges))
        events = [(before, u, v) for before, new_edges in transitions for u, v in new_edges]
        older_counts = [bool(before[u]) + bool(before[v]) for before, u, v in events]
        expected = {
            "edges_among_older": older_counts.count(2) / len(events),
            "edges_among_new": older_counts.count(0) / len(events),
            "closing_edges": np.mean([bool(nx.common_neighbors(*event)) for event in events]),
        }
        assert_statistics(actual, expected)
        exponent = maximize_attachment_likelihood(transitions)
        assert actual["attachment_exponent"] == pytest.approx(exponent, abs=0.01)


def test_wave_statistics_match_networkx():
    batches = [create_batch(seed, record_count=400, wave_count=3) for seed in range(2)]
    for union, actual in compute_statistics_by_graph(batches):
        waves = [nx.empty_graph(union, nx.DiGraph) for _ in range(3)]
        for number, wave in enumerate(waves, 1):
            wave.add_edges_from(edge for *edge, has in union.edges(data=f"wave_{number}") if has)
        pairs = list(itertools.pairwise(waves))
        created = [(old, new, *arc) for old, new in pairs for arc in new.edges - old.edges]

        def has_common_neighbor(graph, u, v):
            return bool(nx.common_neighbors(graph.to_undirected(as_view=True), u, v))

        expected = {
            "reciprocity": nx.overall_reciprocity(waves[-1]),
            "created_edges": len(created),
            "dissolved_edges": sum(len(old.edges - new.edges) for old, new in pairs),
            "closing_edges": np.mean([has_common_neighbor(old, u, v) for old, _, u, v in created]),
            "new_edges_in_triangles": np.mean([has_common_neighbor(*item[1:]) for item in created]),
            "returning_arcs": np.mean([old.has_edge(v, u) for old, _, u, v in created]),
            "transitive_arcs": np.mean(
                [bool(old.succ[u].keys() & old.pred[v].keys()) for old, _, u, v in created]
            ),
        }
        assert_statistics(actual, expected)
        undirected = [wave.to_undirected() for wave in waves]
        exponent = maximize_attachment_likelihood(
            [(old, nx.difference(new, old).edges) for old, new in itertools.pairwise(undirected)]
        )
        assert actual["attachment_exponent"] == pytest.approx(exponent, abs=0.02)


def test_a_barabasi_albert_history_has_a_linear_attachment_curve():
    edges = np.array(nx.barabasi_albert_graph(4000, 1, seed=0).edges)
    batch = build_graph_from_records(4000, edges, times=edges.max(axis=1) // 16)
    table = attachment.tabulate_gains(batch)
    [exponent], [standard_error] = attachment.estimate_exponents(table)
    assert abs(exponent - 1) < 3 * standard_error < 0.05
    [rates], _ = attachment.estimate_curves(table, 4)
    np.testing.assert_allclose(rates[1:3] / rates[0], [2.35, 5.05], rtol=0.1)


@pytest.mark.parametrize("times", [{"period_count": 6}, {"wave_count": 3}], ids=str)
def test_features_depend_on_neither_the_labels_nor_the_other_graphs(times):
    batch = create_batch(0, **times)
    permuted = permute_nodes(batch, np.random.default_rng(0).permutation(30))
    others = [create_batch(1, node_count=80, record_count=count, **times) for count in (0, 900)]
    [expected] = compute_column_features(batch)
    table = compute_column_features(CsrGraphBatch.concatenate([*others, permuted]))
    np.testing.assert_allclose(table[-1], expected, atol=1e-5)
    assert np.isfinite(table).all()
    assert compute_column_features(batch.slice(0, 0)).shape == (0, len(expected))


def test_a_batch_without_columns_has_only_the_structural_features():
    batch = Graphs.from_object(nx.karate_club_graph()).load()
    expected = compute_structural_statistics(batch)
    np.testing.assert_array_equal(compute_extended_statistics(batch), expected)
    assert compute_column_statistics(batch) == {}
