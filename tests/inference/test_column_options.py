"""`infer`, `compare` and `fit` with direction, node attributes and time, at small budgets."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import netsbi
from netsbi import Graphs, InputError
from netsbi.benchmark.report.leaderboard import build_run_table
from netsbi.inference import model_check
from netsbi.inference.column_options import prepare_models
from netsbi.inference.problem import Problem
from netsbi.plugins.registry import resolve_model
from netsbi.simulators.column_models import observe_columns
from netsbi.simulators.columns import ObservedColumns, create_example_attributes
from netsbi.simulators.sampling import sample_prior_predictive

SMALL_FLOW = {"method": "motif-flow", "settings": {"members": 1, "epochs": 8, "batch_size": 32}}


@pytest.fixture(autouse=True)
def small_check(monkeypatch):
    monkeypatch.setattr(model_check, "_MAX_GRAPH_COUNT", 400)
    monkeypatch.setattr(model_check, "_MAX_BATCH_COUNT", 3)


def simulate_dated_graph():
    """Return a directed graph with times, in which nearly all arcs stay within a `group`."""
    model = netsbi.mixture("true", ["ra", "homophily:group"], evolution=["reciprocity"])
    columns = ObservedColumns(
        directed=True,
        attributes=create_example_attributes(model.attribute_inputs),
        period_ends=np.linspace(0.2, 1, 5),
    )
    fixed = {"growth_rate": 3, "evolution_rate": 1, "growth_ra": 0.1}
    dataset = sample_prior_predictive(observe_columns(model, columns), 50, 0, range(1), fixed=fixed)
    [graph] = dataset.graphs
    return graph


def test_all_three_options_work_together_and_survive_loading():
    graph = simulate_dated_graph()
    model = netsbi.mixture(
        "mine", ["ra"], evolution=["reciprocity"], priors={"evolution_rate": "gamma(2, 0.5)"}
    )
    options = {"directed": True, "homophily": "group", "time": "time", "nodes": 50}
    result = netsbi.infer(
        graph, model, SMALL_FLOW, simulations=1500, rounds=1, out="out", **options
    )
    assert result.summary.loc["growth_homophily:group", "low"] > 0.6
    assert result.summary.loc["evolution_rate", "median"] == pytest.approx(1, abs=0.35)
    observed = result.checks["observed"]
    assert observed["reciprocity"] == pytest.approx(nx.overall_reciprocity(graph), abs=1e-4)
    assert observed["triad_300"] == nx.triadic_census(graph)["300"]
    assert result.content.attachment.observed == pytest.approx(
        observed["attachment_exponent"], abs=1e-4
    )
    report = Path("out/report.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("The attachment curve", "assortativity by group"))

    for models in (None, {"mine": model}):
        loaded = netsbi.load_result("out", models)
        for actual, expected in zip(loaded.simulate(2), result.simulate(2), strict=True):
            assert nx.utils.graphs_equal(actual, expected)
    assert actual.is_directed()
    assert sorted(dict(actual.nodes(data="group")).values()) == sorted(
        dict(graph.nodes(data="group")).values()
    )


def test_waves_start_from_the_first_and_a_method_that_ignores_them_is_reported():
    edges = list(nx.karate_club_graph().edges)
    graph = nx.MultiGraph()
    graph.add_edges_from(edges[:60], wave=1)
    graph.add_edges_from(edges[20:], wave=2)
    model = netsbi.mixture("mine", ["ra"], priors={"growth_rate": "gamma(2, 0.3)"})
    result = netsbi.infer(graph, model, "rejection-abc", simulations=500, rounds=1, time="wave")
    assert list(result.draws) == ["growth_rate", "decay_rate", "open_decay_rate"]
    assert result.checks.loc[["created_edges", "dissolved_edges"], "observed"].tolist() == [18, 20]
    assert result.content.ignored_columns == ["time"]
    [simulated] = result.simulate(1)
    first_wave = [edge for *edge, is_present in simulated.edges(data="wave_1") if is_present]
    labels = dict(enumerate(graph))
    assert nx.utils.edges_equal(nx.relabel_nodes(nx.Graph(first_wave), labels).edges, edges[:60])
    with pytest.raises(InputError, match="no observation steps"):
        netsbi.infer(graph, model, time="wave", observe={"missed_edges": 0.1})


def test_a_comparison_with_and_without_a_mechanism_observes_both_models_alike():
    network = netsbi.read_network(simulate_dated_graph(), directed=True)
    without = netsbi.mixture("without", ["ra"])
    with_homophily = netsbi.mixture("with", ["ra", "homophily:group"])
    network, models = prepare_models(network, [without, with_homophily])
    for model in models:
        assert "evolution_reciprocity" in model.prior.names
        assert Problem.from_network(network, model).columns.names == ["direction", "category:group"]
    network = network.with_attributes(homophily=["group"])
    _, [unchanged, _] = prepare_models(network, [without, with_homophily])
    assert "growth_homophily:group" not in unchanged.prior.names


def test_a_directed_model_is_observed_undirected_without_the_option():
    problem = Problem.from_network(netsbi.read_network("karate"), "directed")
    rng = np.random.default_rng(0)
    assert problem.simulate(problem.model.prior.sample(20, rng), rng).graphs.column_names == []
    with pytest.raises(InputError, match="Unknown node attribute 'group'"):
        Problem.from_network(netsbi.read_network("karate"), "attributed")


def test_a_saved_estimator_accepts_only_graphs_with_its_columns():
    method = {"method": "motif-flow", "settings": {"members": 1, "epochs": 1}}
    netsbi.fit("directed", method, nodes=20, simulations=100).save("estimator.npz")
    estimator = netsbi.load_estimator("estimator.npz")
    graph = nx.gn_graph(20, seed=0)
    posterior = estimator.posterior(Graphs.from_networkx([graph], directed=True))
    assert (
        resolve_model("directed")
        .prior.contains(posterior.sample(5, np.random.default_rng(0)))
        .all()
    )
    with pytest.raises(InputError, match=r"columns \['direction'\], but these graphs have \[\]"):
        estimator.posterior(graph.to_undirected())


def test_the_benchmark_marks_a_method_that_ignores_columns():
    flow = {"method": "motif-flow", "settings": {"members": 1, "epochs": 1}}
    rows = netsbi.run(
        models="attributed", methods=["prior", flow], nodes=20, simulations=100, test=20
    )
    ignored = dict(zip(rows["method"], rows["ignored_columns"], strict=True))
    assert sorted(ignored.values()) == ["", "attributes"]
    assert ignored["prior"] == "attributes"
    assert build_run_table(rows).count("‖") == 2  # In one cell, and in the note.
