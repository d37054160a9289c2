"""The speed of the paper's ABC summaries and check statistics, against igraph."""

import random
from functools import partial

import igraph
import numpy as np
from scipy import stats
from timing import SpeedComparison, measure_rates

import netsbi
from netsbi._utils.threads import limit_threads
from netsbi.features.check_statistics import compute_check_features, get_histogram_sizes
from netsbi.features.structural import compute_structural_statistics
from netsbi.features.summaries import ABC_SUMMARIES, PAPER_CHECK_STATISTICS
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.plugins.registry import resolve_model
from netsbi.simulators.sampling import sample_prior_predictive

NODE_COUNT = 500
GRAPH_COUNT = 100
SUMMARY_NAMES = tuple(dict.fromkeys([*ABC_SUMMARIES, *PAPER_CHECK_STATISTICS]))
# Their diameters, spectral gaps and maximum degrees differ widely.
GENERATORS_BY_FAMILY = {
    "trees": partial(igraph.Graph.Barabasi, NODE_COUNT, 1),
    "spatial graphs": partial(igraph.Graph.GRG, NODE_COUNT, 0.07),
    "dense graphs with hubs": partial(igraph.Graph.Barabasi, NODE_COUNT, 12, power=1.4),
}


def summarize_with_igraph(graph):
    degrees = np.array(graph.degree())
    cores = np.array(graph.coreness())
    distance_bins = graph.path_length_hist(directed=False).bins()
    pair_counts = {int(distance): count for distance, _, count in distance_bins}
    transitivity = graph.transitivity_undirected("zero")
    values = {
        "edges": graph.ecount(),
        "mean_degree": degrees.mean(),
        "degree_sd": degrees.std(),
        "degree_entropy": stats.entropy(degrees),
        "max_degree": degrees.max(),
        "transitivity": transitivity,
        "triangles": transitivity * (degrees @ (degrees - 1)) / 6,
        "mean_clustering": graph.transitivity_avglocal_undirected("zero"),
        "two_core": np.sum(cores >= 2),
        "two_shell": np.sum(cores == 2),
        **{f"distance_{distance}": pair_counts.get(distance, 0) for distance in (3, 5, 6)},
    }
    return [values[name] for name in SUMMARY_NAMES]


def compare_check_statistics(family):
    random.seed(0)  # igraph draws from this generator.
    edge_lists = [GENERATORS_BY_FAMILY[family]().get_edgelist() for _ in range(GRAPH_COUNT)]
    batch = CsrGraphBatch.concatenate(
        [CsrGraphBatch.from_edges(NODE_COUNT, edges) for edges in edge_lists]
    )
    rates = measure_rates(
        (partial(compute_check_features, batch, get_histogram_sizes(batch)), GRAPH_COUNT),
        (partial(compute_structural_statistics, batch), GRAPH_COUNT),
    )
    return SpeedComparison(f"check statistics of {family}", "their structural features", 1, *rates)


def run_comparisons():
    model = resolve_model("edgewise")
    graphs = sample_prior_predictive(model, NODE_COUNT, 0, range(GRAPH_COUNT)).graphs
    igraph_graphs = [
        igraph.Graph(NODE_COUNT, graph.to_edge_list().tolist()) for graph in graphs.iter_graphs()
    ]

    def run_netsbi():
        return netsbi.summaries(graphs, SUMMARY_NAMES)

    def run_peer():
        return [summarize_with_igraph(graph) for graph in igraph_graphs]

    with limit_threads(1):
        np.testing.assert_allclose(run_netsbi(), run_peer())
        rates = measure_rates((run_netsbi, GRAPH_COUNT), (run_peer, GRAPH_COUNT))
    return [
        SpeedComparison("summaries", "igraph", 1, *rates),
        *map(compare_check_statistics, GENERATORS_BY_FAMILY),
    ]
