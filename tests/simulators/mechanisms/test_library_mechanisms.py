import networkx as nx
import numpy as np
import pytest
from scipy import stats
from simulators.reference_mechanisms import simulate_mixture

import netsbi
from netsbi import Graphs, InputError, ops

STATISTICS = ["edges", "degree_sd", "max_degree", "isolated", "triangles", "mean_clustering"]
NODE_COUNT = 24
REFERENCE_COUNT = 120
COMMUNITY = {"community_count": 3.5, "community_skew": 2, "community_redirection": 0.5}
DUPLICATION = {"duplication_retention": 0.6, "duplication_link": 0.3, "growth_rate": 0.4}
TEAM = {"team_members": 1.5, "team_loyalty": 0.6, "team_prestige": 0.7}
EVOLUTION = {"growth_rate": 1, "evolution_rate": 1.2}

CASES = {
    "team": ({"growth": ["team"]}, TEAM | {"growth_rate": 0.8}),
    "spatial": ({"growth": ["spatial"]}, {"spatial_spread": 0.3, "spatial_rivals": 1.5}),
    "niche": ({"growth": ["niche"]}, {"niche_spread": 0.1}),
    "community": ({"growth": ["community"]}, COMMUNITY),
    "popularity": ({"growth": ["popularity"]}, {"popularity_sd": 1.8}),
    "ageing": ({"growth": ["ageing"]}, {"ageing_exponent": 1.8}),
    "closure": ({"evolution": ["closure"]}, EVOLUTION),
    "rich_club": ({"evolution": ["rich_club"]}, EVOLUTION),
    "duplication": ({"optional": ["duplication"]}, DUPLICATION | {"duplication_probability": 0.6}),
    "shared weights": (
        {"growth": ["popularity"], "evolution": ["core_periphery"]},
        EVOLUTION | {"popularity_sd": 1.5},
    ),
    "shared household": (
        {"each_node": ["household"], "growth": ["community"]},
        COMMUNITY | {"housemates": 2, "growth_rate": 1},
    ),
    "fixed links": ({"links": "fixed", "initial_nodes": 2}, {"growth_rate": 1.5}),
    "at least one link": ({"links": "at_least_one"}, {"growth_rate": 1.3}),
    "late events": (
        {"links": "flexible", "late": True},
        {"min_links": 0.5, "growth_shape": 0.5, "late_fraction": 0.6},
    ),
    "founders": (
        {"growth": ["spatial"], "founders": True},
        {"spatial_spread": 0.1, "spatial_rivals": 0, "founder_fraction": 0.75},
    ),
    "rates in edges": (
        {"growth": ["team"], "optional": ["duplication"], "unit": "edge"},
        TEAM | DUPLICATION | {"growth_rate": 1.5, "duplication_rate": 0.8},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_moments_agree_with_the_networkx_reference(case):
    keys = {"growth": ["ra"]} | CASES[case][0]
    parameters = {"growth_rate": 2} | CASES[case][1]
    rng = np.random.default_rng(0)
    graphs = [simulate_mixture(keys, parameters, NODE_COUNT, rng) for _ in range(REFERENCE_COUNT)]
    expected = netsbi.summaries(Graphs.from_networkx(graphs), STATISTICS)
    model = netsbi.mixture("case", **keys)
    assert set(model.prior.names) == set(parameters)
    actual = netsbi.simulate(model, NODE_COUNT, 3000, parameters=parameters)[STATISTICS].to_numpy()
    expected_error = np.maximum(stats.sem(expected), actual.std(axis=0) / np.sqrt(REFERENCE_COUNT))
    standard_error = np.hypot(stats.sem(actual), expected_error)
    assert np.all(np.abs(actual.mean(axis=0) - expected.mean(axis=0)) <= 4 * standard_error)


def test_one_fixed_link_per_node_gives_a_tree():
    model = netsbi.mixture("tree", ["spatial", "pa", "npa"], links="fixed", initial_nodes=2)
    fixed = {"growth_rate": 1, "spatial_rivals": 0}
    graphs = netsbi.simulate(model, 300, 5, parameters=fixed, graphs=True)["graph"]
    assert all(map(nx.is_tree, graphs))


def test_mechanisms_share_a_users_node_state():
    @netsbi.node_state("parity")
    def parity(g):
        ops.set_trait(g, ops.new_node(g), ops.uniform(g) < 0.5)

    def link_to_other_parity(g):
        node = ops.random_node(g)
        if ops.get_state(g, node) != ops.get_state(g, ops.new_node(g)):
            ops.link(g, ops.new_node(g), node)

    growth = [netsbi.mechanism(name, state=parity)(link_to_other_parity) for name in "ab"]
    model = netsbi.mixture("bipartite", growth, initial_nodes=2)
    fixed = {"growth_rate": 8, "growth_a": 0.5}
    [graph] = netsbi.simulate(model, 100, parameters=fixed, graphs=True)["graph"]
    assert graph.number_of_edges() > 250
    # Only the initial edge may join two nodes of one parity.
    assert any(nx.is_bipartite(nx.restricted_view(graph, [], [edge])) for edge in graph.edges)
    with pytest.raises(InputError, match="is a node state"):
        netsbi.mixture("wrong", [parity])
