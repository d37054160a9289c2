import os
import random
import threading
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import netsbi
from netsbi import InputError
from netsbi._utils.threads import limit_threads
from netsbi.plugins.registry import resolve_model
from netsbi.simulators import python_model
from netsbi.simulators.sampling import simulate_batch


def create_model(function):
    return netsbi.model("mine", {"p": "uniform(0, 1)"})(function)


def generate_gnp(parameters, nodes, rng, scale=1):
    return nx.gnp_random_graph(nodes, scale * parameters["p"], seed=int(rng.integers(2**32)))


@pytest.mark.parametrize(
    ("generate_graph", "message"),
    [
        (lambda nodes: [(0, 1)], "'mine' in .*test_python_model.py.* not list"),
        (lambda nodes: nx.path_graph(nodes + 1), "graph of 10 nodes, not 11"),
        (lambda nodes: None, "not NoneType"),
        (lambda nodes: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_invalid_graph_is_refused(generate_graph, message):
    with pytest.raises(InputError, match=message):
        netsbi.simulate(create_model(lambda parameters, nodes, rng: generate_graph(nodes)), 10)


def test_parallel_edges_and_self_loops_are_dropped():
    graph = nx.MultiGraph([(0, 1), (1, 0), (1, 2), (2, 2)])
    assert netsbi.simulate(create_model(lambda *_: graph), 3)["edges"].item() == 2


def test_partial_function_is_a_model():
    model = create_model(partial(generate_gnp, scale=0))
    assert netsbi.simulate(model, 10)["edges"].item() == 0


def test_graph_past_max_edges_is_abandoned():
    parameters = np.array([[1.0], [0.0], [1.0]])
    dataset = simulate_batch(create_model(generate_gnp), parameters, 10, np.zeros(3, np.uint64), 5)
    assert dataset.parameters.tolist() == [[0]]
    assert dataset.graphs.edges.tolist() == [0]


PLUGIN_SOURCE = """
import os, pathlib, time
import networkx as nx
import netsbi
import worker_sibling

def record_process():
    pathlib.Path(f"process_{os.getpid()}").touch()
    time.sleep(0.002)  # The shards of both threads overlap.

@netsbi.model("plugin", {"p": "uniform(0, 1)"})
def plugin(parameters, nodes, rng):
    record_process()
    return nx.gnp_random_graph(nodes, worker_sibling.SCALE * parameters["p"], seed=rng)
"""


@pytest.fixture
def use_workers_at_once(monkeypatch):
    monkeypatch.setattr(python_model, "_MIN_LOCAL_SECONDS", 0)
    monkeypatch.setattr(python_model, "_usage_by_function_id", defaultdict(python_model._Usage))


def simulate_on_threads(model, thread_count):
    parameters = np.linspace(0.5, 1, 60)[:, None]
    with limit_threads(thread_count):
        return simulate_batch(model, parameters, 12, np.arange(60, dtype=np.uint64), max_edges=25)


def test_workers_give_the_same_graphs_with_the_current_globals(use_workers_at_once):
    Path("plugin.py").write_text(PLUGIN_SOURCE)
    Path("worker_sibling.py").write_text("SCALE = 1")
    model = resolve_model("plugin.py:plugin")
    model.function.__globals__["worker_sibling"].SCALE = 0.5
    expected = simulate_on_threads(model, 1)
    assert [path.name for path in Path().glob("process_*")] == [f"process_{os.getpid()}"]
    actual = simulate_on_threads(model, 2)
    assert len(list(Path().glob("process_*"))) > 1
    assert python_model._usage_by_function_id[id(model.function)].can_use_workers
    assert 0 < len(actual) < 60
    assert np.array_equal(actual.parameters, expected.parameters)
    assert all(map(np.array_equal, actual.graphs.load().arrays, expected.graphs.load().arrays))


@pytest.mark.parametrize(
    ("captured", "reason"), [(None, "same seed gave another graph"), (threading.Lock(), "pickle")]
)
def test_model_that_fails_in_a_worker_runs_locally(use_workers_at_once, capsys, captured, reason):
    def generate_graph(parameters, nodes, rng):
        time.sleep(0.002)
        return nx.gnm_random_graph(nodes, 20, seed=1 if captured else random.getrandbits(32))

    assert len(simulate_on_threads(create_model(generate_graph), 2)) == 60
    assert capsys.readouterr().err.count(reason) == 1
