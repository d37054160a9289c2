import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulators.assertions import assert_valid_graphs
from strategies import seeds

from netsbi import Graphs, InputError
from netsbi.graphs.transforms import extract_largest_components
from netsbi.simulators.engine.growth import ORIGIN_COLUMN
from netsbi.simulators.library.model import build_library
from netsbi.simulators.mechanisms.attachment import preferential_attachment
from netsbi.simulators.models.library import library
from netsbi.simulators.sampling import sample_seeds


def simulate_with_origins(parameters, node_count):
    seeds = sample_seeds(len(parameters), np.random.default_rng(0))
    node_counts = np.full(len(parameters), node_count)
    return library.with_origins().simulate(parameters, node_counts, seeds, 10**6).batch


def create_parameters(count=10, **values):
    """Return prior draws in which every weight and modifier is off, except for `values`."""
    parameters = library.prior.sample(count, np.random.default_rng(0))
    for column, name in enumerate(library.prior.names):
        if name.endswith(("_weight", "_level")) or name == "missed_edges":
            parameters[:, column] = -1
        parameters[:, column] = values.get(name, parameters[:, column])
    return parameters


@given(st.integers(2, 80), seeds)
def test_graphs_are_valid_and_both_arcs_of_an_edge_have_one_origin(node_count, seed):
    parameters = library.prior.sample(8, np.random.default_rng(seed))
    batch = simulate_with_origins(parameters, node_count)
    assert batch.node_counts.tolist() == [node_count] * 8
    for graphs in (batch, extract_largest_components(batch)):
        assert_valid_graphs(Graphs([graphs]))
        sources, targets = graphs.to_edge_index()
        origins = graphs.arc_columns[ORIGIN_COLUMN]
        np.testing.assert_array_equal(origins, origins[np.lexsort((sources, targets))])


@given(seeds)
def test_rectifying_does_not_change_the_mixtures_parameters(seed):
    parameters = library.prior.sample(20, np.random.default_rng(seed))
    node_counts = np.full(20, 100)
    expected = library.to_mixture_parameters(parameters, node_counts)
    actual = library.to_mixture_parameters(library.rectify(parameters), node_counts)
    np.testing.assert_allclose(actual, expected)
    assert library.observed_mixture.prior.is_in_range(expected).all()


@pytest.mark.parametrize("name", [name for name in library.mechanism_names if name != "ra"])
def test_weights_set_the_edge_shares_and_edges_per_node_the_density(name):
    weights = {"ra_weight": 0.6, f"{name}_weight": 0.4}
    batch = simulate_with_origins(create_parameters(edges_per_node=4, **weights), 400)
    shares = dict(zip(library.mechanism_names, library.compute_edge_shares(batch).T, strict=True))
    assert np.median(shares[name]) == pytest.approx(0.4, abs=0.05)
    np.testing.assert_allclose(shares[name] + shares["ra"], 1)
    # Some events fail, above all those of the first members of a community.
    assert np.median(batch.edge_counts) == pytest.approx(1600, rel=0.1)


def test_random_attachment_is_on_if_nothing_else_adds_edges():
    batch = simulate_with_origins(create_parameters(edges_per_node=3), 100)
    assert np.all(library.compute_edge_shares(batch)[:, library.mechanism_names.index("ra")] == 1)


def test_a_repeated_mechanism_is_refused():
    with pytest.raises(InputError, match="already has a mechanism named 'pa'"):
        build_library(extra_mechanisms=[preferential_attachment])
