"""Does `discover` find the matching mechanism in graphs of networkx's generators?

The estimator was not trained on any of them. Sizes and parameters vary between the trials.
"""

import math
from collections.abc import Callable

import networkx as nx
import numpy as np
from study import store_study

import netsbi
from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.inference.discovery.pretrained import load_pretrained_estimator
from netsbi.simulators.models.library import library

TRIAL_COUNT = 40
NODE_RANGE = (200, 1500)

type Generator = Callable[[int, np.random.Generator], nx.Graph]


def create_geometric_graph(nodes: int, rng: np.random.Generator) -> nx.Graph:
    radius = math.sqrt(rng.uniform(6, 20) / (math.pi * nodes))
    return nx.random_geometric_graph(nodes, radius, seed=rng)


def create_planted_partition(nodes: int, rng: np.random.Generator) -> nx.Graph:
    group_count = int(rng.integers(3, 11))
    group_size = nodes // group_count
    inner_probability = rng.uniform(6, 14) / group_size
    outer_probability = rng.uniform(0.5, 2) / nodes
    return nx.planted_partition_graph(
        group_count, group_size, inner_probability, outer_probability, seed=rng
    )


GENERATORS: dict[tuple[str, str], Generator] = {
    ("geometric", "spatial"): create_geometric_graph,
    ("Barabási-Albert", "pa"): lambda nodes, rng: nx.barabasi_albert_graph(
        nodes, int(rng.integers(2, 7)), seed=rng
    ),
    ("Holme-Kim", "triad"): lambda nodes, rng: nx.powerlaw_cluster_graph(
        nodes, int(rng.integers(3, 6)), rng.uniform(0.7, 1), seed=rng
    ),
    ("planted partition", "community"): create_planted_partition,
    ("duplication-divergence", "duplication"): lambda nodes, rng: nx.duplication_divergence_graph(
        nodes, rng.uniform(0.3, 0.6), seed=rng
    ),
}


def find_largest_mechanism(graph: nx.Graph) -> str:
    """Return the first row of `discover`'s table, without running its predictive check."""
    task = LibraryProblem.from_network(netsbi.read_network(graph), library)
    estimator = load_pretrained_estimator()
    embeddings = estimator.embed_robustly(task.observed_features).embeddings
    return library.mechanism_names[estimator.compute_shares(embeddings).means.argmax()]


def run_trials(name: str, mechanism: str, generate: Generator) -> dict[str, object]:
    rng = np.random.default_rng(0)
    sizes = np.geomspace(*NODE_RANGE, TRIAL_COUNT).astype(int).tolist()
    largest_mechanisms = [find_largest_mechanism(generate(nodes, rng)) for nodes in sizes]
    return {
        "generator": name,
        "mechanism": mechanism,
        "graphs": len(largest_mechanisms),
        "largest": largest_mechanisms.count(mechanism),
        "others": " ".join(sorted(set(largest_mechanisms) - {mechanism})),
    }


if __name__ == "__main__":
    store_study("library_generators", [run_trials(*key, item) for key, item in GENERATORS.items()])
