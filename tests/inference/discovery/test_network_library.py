"""`discover` with direction, node attributes and time."""

import networkx as nx
import numpy as np
import pytest

import netsbi
from netsbi.inference.discovery import analysis, refinement
from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.inference.discovery.network_library import build_network_library
from netsbi.plugins.registry import resolve_model


def create_dated_digraph():
    graph = nx.gnp_random_graph(40, 0.1, seed=0, directed=True)
    nx.set_node_attributes(graph, {node: "ab"[node % 2] for node in graph}, "office")
    nx.set_edge_attributes(graph, {arc: max(arc) // 10 for arc in graph.edges}, "year")
    return graph


def test_a_network_without_columns_has_the_pretrained_library():
    library = build_network_library(netsbi.read_network("karate"), [])
    assert library.prior.to_dict() == resolve_model("library").prior.to_dict()


def test_shares_count_arcs_and_the_features_include_all_columns():
    options = {"directed": True, "homophily": "office", "time": "year", "nodes": 40}
    network = netsbi.read_network(create_dated_digraph(), **options)
    task = LibraryProblem.from_network(network, build_network_library(network, []))
    names = task.library.prior.names
    rng = np.random.default_rng(0)
    draws = refinement.TruncationRegion(task, None, rng).sample(200, rng)
    on_fractions = dict(zip(names, np.mean(draws.parameters > 0, axis=0), strict=True))
    assert on_fractions["homophily:office_weight"] == pytest.approx(1 / 2, abs=0.1)
    assert on_fractions["cyclic_weight"] == pytest.approx(1 / 6, abs=0.1)

    expected_shares = {"homophily:office": 0.75, "reciprocity": 0.25}
    draws.parameters[:, : len(task.library.mechanism_names)] = -1
    for name, share in (expected_shares | {"missed_edges": -1}).items():
        draws.parameters[:, names.index(name if share < 0 else f"{name}_weight")] = share
    draws.parameters[:, -1] = 2
    examples = task.simulate_examples(draws, rng)
    shares = dict(zip(task.library.mechanism_names, examples.edge_shares.mean(axis=0), strict=True))
    assert {name: shares[name] for name in expected_shares} == pytest.approx(
        expected_shares, abs=0.04
    )
    assert np.median(examples.targets[:, -2]) == pytest.approx(
        0, abs=0.2
    )  # The density's log ratio.
    assert examples.extras.shape[1] == task.observed_features.extras.shape[1] > 0


def test_waves_get_a_separate_library_and_a_model_file_that_dissolves(monkeypatch):
    monkeypatch.setattr(refinement, "_ROUND_FRACTIONS", (1.0,))
    monkeypatch.setattr(refinement, "_EPOCH_COUNT", 1)
    monkeypatch.setattr(analysis, "_CHECK_GRAPH_COUNT", 100)
    arcs = list(create_dated_digraph().edges)
    graph = nx.MultiDiGraph()
    graph.add_edges_from(arcs[:120], wave=1)
    graph.add_edges_from(arcs[40:], wave=2)
    result = netsbi.discover(graph, directed=True, time="wave", simulations=500, out="out")
    expected_names = {"ra", "npa", "transitive", "in_pa", "out_pa", "reciprocity", "cyclic"}
    assert set(result.mechanisms["mechanism"]) == expected_names
    assert not result.draws[["founder_fraction", "missed_edges"]].any(axis=None)
    assert "one_way_decay_rate" in resolve_model("out/model.toml").prior.names
    assert netsbi.load_result("out").simulate(1).column_names == ["direction", "wave_1", "wave_2"]
