"""Simulation with direction, node attributes, dates and waves."""

from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from simulators.assertions import assert_same_graphs

import netsbi
from netsbi import Graphs, InputError, ops
from netsbi.features.columns.direction import count_directed_degrees
from netsbi.features.columns.segments import compute_means
from netsbi.features.columns.tables import compute_column_statistics
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import DIRECTION, TIME, build_graph_from_records, extract_wave
from netsbi.graphs.node_attribute import NodeAttribute
from netsbi.plugins.registry import resolve_model
from netsbi.simulators.column_models import (
    add_mechanisms,
    list_column_mechanisms,
    observe_columns,
    select_unlisted_mechanisms,
)
from netsbi.simulators.columns import MissingColumnError, ObservedColumns
from netsbi.simulators.model_spec import build_model, get_model_spec
from netsbi.simulators.sampling import Stream, sample_prior_predictive
from netsbi.simulators.simulation_cache import SimulationCache
from simulators import reference_columns as reference

NODE_COUNT = 24
REFERENCE_COUNT = 100
NUMBERS = NodeAttribute("value", np.arange(NODE_COUNT, dtype=np.float32) ** 2)
CATEGORIES = NodeAttribute(
    "value", np.float32([0] * 14 + [1] * 8 + [2] * 2), {"a": 0, "b": 1, "c": 2}
)


def simulate_graphs(model, columns, count, nodes=NODE_COUNT, **fixed):
    observed_model = observe_columns(resolve_model(model), columns)
    return sample_prior_predictive(observed_model, nodes, 0, range(count), fixed=fixed).graphs


def compute_table(batch):
    """Return the check statistics, and a moment that relates each attribute to the in-degree."""
    statistics = {"edges": batch.edge_counts, **compute_column_statistics(batch)}
    for name, values in batch.node_columns.items():
        in_degrees = count_directed_degrees(batch, batch.arc_columns[DIRECTION]).in_degrees
        statistics[name] = compute_means(batch.node_offsets, in_degrees * values)
    return statistics


def assert_same_means(actual, expected):
    actual_table = compute_table(actual)
    for name, values in compute_table(expected).items():
        # The simulator's larger sample gives the variance, which is equal if both agree.
        variance = actual_table[name].var() * (1 / len(values) + 1 / actual.graph_count)
        assert abs(actual_table[name].mean() - values.mean()) <= 4.5 * variance**0.5 + 1e-9, name


@pytest.mark.parametrize(
    ("name", "event", "attribute", "fixed"),
    [
        ("reciprocity", reference.reciprocate, NUMBERS, {}),
        ("transitive", reference.close_transitively, NUMBERS, {}),
        ("cyclic", reference.close_cyclically, NUMBERS, {}),
        ("in_pa", reference.attach_by_in_degree, NUMBERS, {}),
        ("out_pa", reference.attach_by_out_degree, NUMBERS, {}),
        ("homophily:value", reference.link_within_category, CATEGORIES, {}),
        ("homophily:value", reference.link_to_similar_number, NUMBERS, {}),
        (
            "attractiveness:value",
            reference.create_attractiveness_event(lambda value: value**0.5 / NODE_COUNT, -3),
            NUMBERS,
            {"value_attractiveness": -3},
        ),
        (
            "attractiveness:value[b]",
            reference.create_attractiveness_event(lambda value: value == 1, 2),
            CATEGORIES,
            {"value[b]_attractiveness": 2},
        ),
    ],
)
def test_mechanism_agrees_with_its_networkx_reference(name, event, attribute, fixed):
    is_evolution = name in ("reciprocity", "cyclic")
    if is_evolution:
        model = netsbi.mixture("m", ["ra"], evolution=[name])
        rates = {"growth_rate": 1.5, "evolution_rate": 1.5}
    else:
        model = netsbi.mixture("m", ["ra", name])
        rates = {"growth_rate": 3, "growth_ra": 0.5}
    columns = ObservedColumns(directed=True, attributes=(attribute,))
    actual = simulate_graphs(model, columns, 1500, **rates, **fixed).load()

    rng = np.random.default_rng(0)
    graphs = [
        reference.grow_graph(attribute.values, event, rng, is_evolution=is_evolution)
        for _ in range(REFERENCE_COUNT)
    ]
    values = np.float32([value for graph in graphs for _, value in graph.nodes(data="value")])
    expected = Graphs.from_networkx(graphs, directed=True).load()
    assert_same_means(actual, replace(expected, node_columns={attribute.column_name: values}))


def convert_waves(waves):
    records = np.array([(*edge, index) for index, wave in enumerate(waves) for edge in wave.edges])
    return build_graph_from_records(
        len(waves[0]),
        records[:, :2],
        directed=waves[0].is_directed(),
        times=records[:, 2],
        wave_count=len(waves),
    )


def create_first_wave(directed):
    graph = nx.connected_watts_strogatz_graph(NODE_COUNT, 4, 0.4, seed=0)
    if directed:
        graph = graph.to_directed()
        graph.remove_edges_from(list(graph.edges)[::3])
    return graph


@pytest.mark.parametrize(
    ("name", "can_dissolve", "directed"),
    [
        ("decay", reference.is_any_edge, False),
        ("decay", reference.is_any_edge, True),
        ("open_decay", reference.is_open_edge, True),
        ("one_way_decay", reference.is_one_way_arc, True),
    ],
)
def test_waves_agree_with_their_networkx_reference(name, can_dissolve, directed):
    first_wave = create_first_wave(directed)
    rng = np.random.default_rng(0)
    batches = []
    for _ in range(REFERENCE_COUNT):
        waves = [first_wave]
        for _ in range(2):
            waves.append(reference.evolve_wave(waves[-1], can_dissolve, 0.6, rng))
        batches.append(convert_waves(waves))
    model = netsbi.mixture("m", ["ra"], dissolution=[name])
    columns = ObservedColumns.from_graph(batches[0], [])
    actual = simulate_graphs(model, columns, 1000, growth_rate=1, **{f"{name}_rate": 0.6}).load()
    assert_same_means(actual, CsrGraphBatch.concatenate(batches))
    [simulated_first_wave] = Graphs([extract_wave(actual, 0)])[7]
    assert simulated_first_wave.edges == first_wave.edges


def test_waves_keep_each_nodes_attributes_and_outgrow_their_buffers():
    observed = convert_waves([create_first_wave(True)] * 2)
    columns = ObservedColumns.from_graph(observed, [NUMBERS])
    [graph] = simulate_graphs(netsbi.mixture("m", ["ra"]), columns, 1, growth_rate=100)
    assert nx.density(graph) == 1
    assert list(dict(graph.nodes(data="value")).values()) == list(NUMBERS.values)


@pytest.mark.parametrize("model", ["social", "dmc"])
def test_attributes_and_dates_leave_a_models_graphs_unchanged(model):
    period_ends = np.array([0.5, 0.6, 1])
    columns = ObservedColumns(attributes=(NUMBERS,), period_ends=period_ends)
    actual = simulate_graphs(model, columns, 5, nodes=10 * NODE_COUNT)
    assert_same_graphs(actual, simulate_graphs(model, ObservedColumns(), 5, nodes=10 * NODE_COUNT))
    for graph in actual.iter_graphs():
        fractions = np.bincount(graph.arc_columns[TIME]).cumsum() / len(graph.neighbors)
        np.testing.assert_allclose(fractions, period_ends, atol=0.03)
        assert sorted(graph.node_columns["number:value"]) == list(np.repeat(NUMBERS.values, 10))


def test_growth_makes_arcs_from_the_new_node_in_order_of_time():
    columns = ObservedColumns(directed=True, period_ends=np.linspace(0.2, 1, 5))
    for graph in simulate_graphs("poisson", columns, 3, nodes=100, rate=3):
        assert nx.is_directed_acyclic_graph(graph)
        for middle in graph:
            made = {time for *_, time in graph.out_edges(middle, data="time")}
            received = [time for *_, time in graph.in_edges(middle, data="time")]
            assert len(made) <= 1
            assert all(time >= max(made, default=0) for time in received)


def test_observation_steps_keep_the_columns_consistent():
    steps = {"sampled_nodes": 0.8, "missed_edges": 0.2, "spurious_edges": 0.5}
    model = netsbi.observed("directed", largest_component=True, **steps)
    columns = ObservedColumns(True, (CATEGORIES,), period_ends=np.array([0.3, 0.6, 1]))
    graphs = simulate_graphs(model, columns, 6)
    for batch, graph in zip(graphs.iter_graphs(), graphs, strict=True):
        sources, targets, times = np.array(list(graph.edges(data="time"))).T
        endpoints = np.column_stack([sources, targets])
        rebuilt = build_graph_from_records(len(graph), endpoints, directed=True, times=times)
        np.testing.assert_equal(dict(batch.arc_columns), rebuilt.arc_columns)
    first = simulate_graphs(model, columns, 1).load()
    np.testing.assert_equal(dict(first.arc_columns), dict(graphs[0].load().arc_columns))


@netsbi.mechanism("seniority", attributes=["other", "value"], directed=True)
def link_to_senior(g):
    node = ops.random_node(g, True)
    actor = ops.new_node(g)
    if ops.get_in_degree(g, actor) or ops.get_out_degree(g, actor) != ops.degree(g, actor):
        raise ValueError("a new node has only outgoing arcs")
    if node != ops.NONE and not ops.get_attribute(g, node, 1) < ops.get_attribute(g, actor, 1):
        ops.link(g, actor, node)


def test_a_users_mechanism_reads_attributes_whose_missing_values_are_imputed():
    values = np.where(np.arange(NODE_COUNT) < 4, np.nan, NUMBERS.values)
    attributes = (NodeAttribute("value", values), replace(CATEGORIES, name="other"))
    model = netsbi.mixture("m", [link_to_senior], initial_nodes=2)
    graphs = simulate_graphs(model, ObservedColumns(True, attributes), 100, growth_rate=2)
    out_degrees = {True: [], False: []}
    for graph in graphs:
        known = nx.get_node_attributes(graph, "value")
        assert len(known) == NODE_COUNT - 4
        assert sum(known[u] > known[v] for u, v in graph.subgraph(known).edges) <= 1  # Initial.
        for node, degree in graph.out_degree:
            out_degrees[node in known].append(degree)
    # The mechanism would make twice as many arcs for NaN.
    assert np.mean(out_degrees[False]) == pytest.approx(np.mean(out_degrees[True]), abs=0.25)


def test_a_python_model_can_return_a_digraph():
    @netsbi.model("tree", {"p": "uniform(0, 1)"})
    def grow_tree(parameters, nodes, rng):
        return nx.DiGraph((node, rng.integers(node), {"time": node}) for node in range(1, nodes))

    [graph] = netsbi.simulate(grow_tree, 20, graphs=True, out="graphs")["graph"]
    assert nx.is_arborescence(graph.reverse())
    assert set(nx.read_graphml("graphs/graph_0.graphml", int).edges) == set(graph.edges)
    assert simulate_graphs(grow_tree, ObservedColumns(), 1).column_names == []
    columns = ObservedColumns(True, (NUMBERS,), period_ends=np.array([0.5, 1]))
    assert simulate_graphs(grow_tree, columns, 2).column_names == sorted(columns.names)


def test_a_model_that_cannot_give_a_column_is_refused():
    path = netsbi.model("path", {"p": "uniform(0, 1)"})(lambda _, nodes, rng: nx.path_graph(nodes))
    with pytest.raises(InputError, match="'path' gives no directions"):
        simulate_graphs(path, ObservedColumns(directed=True), 1)
    # An empty graph has all of its times, and the others have none.
    sparse = netsbi.model("sparse", {"p": "uniform(0, 1)"})(
        lambda parameters, nodes, rng: nx.gnm_random_graph(nodes, round(parameters["p"]), seed=0)
    )
    with pytest.raises(MissingColumnError, match="'sparse' gives no times"):
        simulate_graphs(sparse, ObservedColumns(period_ends=np.array([0.5, 1])), 20)
    waves = ObservedColumns.from_graph(convert_waves([create_first_wave(False)] * 2), [])
    with pytest.raises(InputError, match="'dmc' cannot start from a first wave"):
        simulate_graphs("dmc", waves, 1)
    model = netsbi.mixture("m", ["attractiveness:value"])
    with pytest.raises(InputError, match=r"name one category, as in attractiveness:value\[a\]"):
        simulate_graphs(model, ObservedColumns(attributes=(CATEGORIES,)), 1)


def test_added_mechanisms_keep_the_priors_and_the_steps_and_have_a_spec():
    Path("mine.toml").write_text(
        'growth = ["ra", "pa"]\nevolution = ["reciprocity"]\n[observe]\nmissed_edges = "beta(2, 8)"'
        '\n[priors]\ngrowth_ra = "dirichlet(2, 3)"\ngrowth_rate = "gamma(3, 1)"'
    )
    model = resolve_model("mine.toml")
    columns = ObservedColumns(directed=True, attributes=(CATEGORIES,), wave_count=2)
    mechanisms = list_column_mechanisms(columns, ["value"], ["value"])
    extended = add_mechanisms(model, select_unlisted_mechanisms(mechanisms, [model]))
    spec = get_model_spec(extended)
    added = ["homophily:value", "attractiveness:value[b]", "attractiveness:value[c]"]
    assert spec["mixture"]["growth"] == ["ra", "pa", *added]
    assert spec["mixture"]["evolution"] == ["reciprocity"]
    assert spec["mixture"]["dissolution"] == ["decay", "open_decay", "one_way_decay"]
    expected = {"gamma(3, 1)", "dirichlet(2, 3, 0.5, 0.5, 0.5)", "beta(2, 8, 0, 1)"}
    assert expected <= set(extended.prior.to_dict().values())
    assert build_model(spec).fingerprint() == extended.fingerprint()


@pytest.mark.parametrize(
    ("model", "names"),
    [("directed", ["direction"]), ("attributed", ["category:group", "number:age"])],
)
def test_the_cache_keeps_the_columns_of_the_benchmark_models(model, names):
    expected = sample_prior_predictive(resolve_model(model), 20, 0, range(5)).graphs.load()
    cached = SimulationCache(model, 20, 0, Stream.TRAINING).load_dataset(5).dataset.graphs
    assert cached.column_names == names
    np.testing.assert_equal(dict(cached.load().arc_columns), dict(expected.arc_columns))
    np.testing.assert_equal(dict(cached.load().node_columns), dict(expected.node_columns))
