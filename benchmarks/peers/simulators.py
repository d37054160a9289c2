"""The speed of the simulators at 500 nodes, against igraph and their networkx references."""

import runpy
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from timing import SpeedComparison, measure_rates

import netsbi
from netsbi import ops
from netsbi._utils.threads import limit_threads
from netsbi.plugins.registry import resolve_model
from netsbi.simulators.sampling import sample_prior_predictive, sample_seeds, simulate_batch

NODE_COUNT = 500
REFERENCE_GRAPH_COUNTS = {"edgewise": 10, "redirection": 50, "dmr": 50, "dmc": 50, "poisson": 50}
REFERENCE_PATH = Path(__file__).parents[2] / "tests" / "simulators" / "reference_models.py"
REFERENCE_MODELS = runpy.run_path(str(REFERENCE_PATH))["REFERENCE_MODELS"]
OBSERVATION_RATES = {"missed_edges": 0.2, "spurious_edges": 0.1}


@netsbi.mechanism("elder", prior={"reverence": "uniform(1, 5)"})
def elder(g):
    """The example of a user's mechanism in docs/mixtures.md."""
    new_node = ops.new_node(g)
    ops.link(g, new_node, int(new_node * ops.uniform(g) ** ops.parameter(g)))


@netsbi.model("holme-kim", {"closure": "uniform(0, 1)"})
def holme_kim(parameters, nodes, rng):
    """A user's model that is written with networkx."""
    return nx.powerlaw_cluster_graph(nodes, 3, parameters["closure"], int(rng.integers(2**32)))


def simulate_prior_predictive(model, count):
    return sample_prior_predictive(resolve_model(model), NODE_COUNT, seed=0, rows=range(count))


def create_workload(model, count=2000):
    return partial(simulate_prior_predictive, model, count), count


def generate_barabasi_graphs(count):
    return [igraph.Graph.Barabasi(NODE_COUNT, 4) for _ in range(count)]


def compare_mixtures():
    user_mixture = netsbi.mixture(
        "mixed", ["ra", "pa", "npa", elder], evolution=["tf", "npa_pa", "ra_pa"]
    )
    edgewise_rate, user_rate, igraph_rate = measure_rates(
        create_workload("edgewise"),
        create_workload(user_mixture),
        (partial(generate_barabasi_graphs, 1000), 1000),
    )
    yield SpeedComparison(
        "simulate edgewise", "igraph's Barabasi(500, 4)", 1, edgewise_rate, igraph_rate
    )
    yield SpeedComparison(
        "simulate edgewise with a user's mechanism", "edgewise", 1, user_rate, edgewise_rate
    )


def compare_with_unobserved(step, rate):
    observed_rate, unobserved_rate = measure_rates(
        create_workload(netsbi.observed("edgewise", **{step: rate})), create_workload("edgewise")
    )
    work = f"simulate edgewise with {step}={rate}"
    return SpeedComparison(work, "edgewise", 1, observed_rate, unobserved_rate)


def compare_with_reference(name, reference_count):
    """Time both implementations on the same draws from the prior."""
    model = resolve_model(name)
    rng = np.random.default_rng(0)
    parameters = model.prior.sample(reference_count, rng)
    repeated_parameters = np.tile(parameters, (1000 // reference_count, 1))

    def simulate_compiled():
        seeds = sample_seeds(len(repeated_parameters), rng)
        return simulate_batch(model, repeated_parameters, NODE_COUNT, seeds)

    def simulate_reference():
        return [REFERENCE_MODELS[name](row, NODE_COUNT, rng) for row in parameters]

    [netsbi_rate] = measure_rates((simulate_compiled, len(repeated_parameters)))
    [reference_rate] = measure_rates((simulate_reference, reference_count), repeats=0)
    return SpeedComparison(f"simulate {name}", "networkx reference", 1, netsbi_rate, reference_rate)


def compare_thread_counts(work, function, count):
    def run_on_threads(thread_count):
        with limit_threads(thread_count):
            function(count)

    parallel_rate, serial_rate = measure_rates(
        (partial(run_on_threads, 2), count), (partial(run_on_threads, 1), count)
    )
    return SpeedComparison(work, "the same on 1 thread", 2, parallel_rate, serial_rate)


def simulate_features(count):
    return netsbi.structural_features(simulate_prior_predictive("edgewise", count).graphs)


def run_comparisons():
    with limit_threads(1):
        yield from compare_mixtures()
        for step, rate in OBSERVATION_RATES.items():
            yield compare_with_unobserved(step, rate)
        for name, reference_count in REFERENCE_GRAPH_COUNTS.items():
            yield compare_with_reference(name, reference_count)
    yield compare_thread_counts("simulate and featurize", simulate_features, 4000)
    yield compare_thread_counts(
        "simulate a networkx model", partial(simulate_prior_predictive, holme_kim), 1000
    )
