"""The workloads that `tox -e bench` times. Both revisions run the working tree's copy of this file.

Each `prepare_*` function does the untimed setup, and returns the function to time. That function
returns a description of the work done, and times are compared only where the descriptions agree.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from unittest import mock

import internals
import networkx as nx
import numpy as np

import netsbi

type Workload = Callable[[], str]

NODES = 500
# A call takes tens of milliseconds: short enough that some calls run undisturbed.
GRAPH_COUNT_BY_MODEL = {
    "edgewise": 60,
    "redirection": 500,
    "dmr": 60,
    "dmc": 60,
    "poisson": 500,
    "social": 60,
}
SETTINGS_BY_METHOD = {"graphconv-mdn": {"epochs": 1}, "motif-flow": {"epochs": 10, "members": 1}}


@cache
def simulate_dataset():
    model = internals.resolve_model("edgewise")
    return internals.sample_prior_predictive(model, NODES, 0, range(200))


def train_estimator(method_name: str):
    return internals.fit_method(
        method_name,
        SETTINGS_BY_METHOD[method_name],
        internals.resolve_model("edgewise"),
        NODES,
        simulate_dataset(),
        np.random.default_rng(0),
    )


def prepare_simulation(model_name: str) -> Workload:
    model = internals.resolve_model(model_name)
    rows = range(GRAPH_COUNT_BY_MODEL[model_name])
    return lambda: f"{len(internals.sample_prior_predictive(model, NODES, 0, rows))} graphs"


def prepare_features(function_name: str) -> Workload:
    compute_features = getattr(netsbi, function_name)
    graphs = simulate_dataset().graphs
    return lambda: f"{compute_features(graphs).shape[1]} features"


def prepare_training(method_name: str) -> Workload:
    return lambda: f"{train_estimator(method_name).details['epochs']} epochs"


def prepare_posterior() -> Workload:
    estimator = train_estimator("motif-flow")
    graph = simulate_dataset().graphs[0]
    rng = np.random.default_rng(0)
    return lambda: f"{estimator.posterior(graph).sample(1000, rng).shape[1]} draws"


def prepare_reading(source_type: str) -> Workload:
    """Files are written to the working directory, which is temporary."""
    source = graph = nx.gnm_random_graph(2000, 20_000, seed=0)
    if source_type == "csv":
        source = Path("edges.csv")
        nx.to_pandas_edgelist(graph).to_csv(source, index=False)
    elif source_type == "graphml":
        source = Path("graph.graphml")
        nx.write_graphml(graph, source)
    elif source_type == "matrix":
        source = Path("matrix.csv")
        matrix = nx.to_numpy_array(graph.subgraph(range(NODES)))
        np.savetxt(source, matrix, fmt="%d", delimiter=",")
    return lambda: f"{netsbi.read_network(source).edges} edges"


def run_inference() -> str:
    """Run all of `infer`, its report included, with an empty cache."""
    with (
        tempfile.TemporaryDirectory() as directory,
        mock.patch.dict(os.environ, NETSBI_CACHE=f"{directory}/cache"),
    ):
        result = netsbi.infer(
            nx.karate_club_graph(), simulations=500, rounds=2, out=f"{directory}/out", device="cpu"
        )
    return f"{len(result.checks)} check statistics"


def run_python(*arguments: str, **environment: str) -> None:
    command = [sys.executable, *arguments]
    subprocess.run(command, env=os.environ | environment, stdout=subprocess.DEVNULL, check=True)


def prepare_repeated_command() -> Workload:
    """Time a new process whose result is cached. The output directory differs in each run."""
    netsbi.infer("karate", simulations=500, rounds=2, device="cpu")

    def repeat_command() -> str:
        options = ["--simulations", "500", "--rounds", "2", "--device", "cpu", "--jobs", "1"]
        with tempfile.TemporaryDirectory() as directory:
            run_python("-m", "netsbi", "infer", "karate", *options, "--out", directory)
        return "1 report"

    return repeat_command


def compile_features() -> str:
    """Time a new process that has no machine code in its cache."""
    code = "import netsbi, networkx; netsbi.structural_features(networkx.path_graph(3))"
    with tempfile.TemporaryDirectory() as directory:
        run_python("-c", code, NUMBA_CACHE_DIR=directory)
    return "structural features"


WORKLOAD_FACTORIES: dict[str, Callable[[], Workload]] = {
    **{f"simulate[{name}]": partial(prepare_simulation, name) for name in GRAPH_COUNT_BY_MODEL},
    **{
        f"features[{name}]": partial(prepare_features, name)
        for name in ("summaries", "summary_pool", "structural_features")
    },
    **{f"train[{name}]": partial(prepare_training, name) for name in SETTINGS_BY_METHOD},
    "posterior": prepare_posterior,
    **{
        f"read[{name}]": partial(prepare_reading, name)
        for name in ("csv", "graphml", "matrix", "networkx")
    },
    "infer": lambda: run_inference,
    "repeat": prepare_repeated_command,
    "compile": lambda: compile_features,
}
