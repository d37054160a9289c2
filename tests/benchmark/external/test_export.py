import pickle
import tracemalloc
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from benchmark.small_suite import SIZES, write_suite
from helpers import REPOSITORY_ROOT
from torch_geometric.loader import DataLoader

import netsbi
from netsbi.benchmark.external import layout
from netsbi.benchmark.results import read_fit
from netsbi.errors import InputError
from netsbi.simulators.sampling import Stream
from netsbi.simulators.simulation_cache import SimulationCache


def test_an_export_holds_the_pairs_that_a_run_gives_a_method():
    tasks = []

    class Recorder:
        def fit(self, task, rng):
            tasks.append(task)
            raise RuntimeError

    sizes = {"nodes": 30, "simulations": 1200, "test": 50, "seed": 3}  # Three shards.
    netsbi.run(models="poisson", methods=Recorder, **sizes)
    benchmark = netsbi.export(model="poisson", out="data", **sizes)

    test_pairs, _ = SimulationCache("poisson", 30, 3, Stream.TEST).load_dataset(50)
    expected = {
        "training": tasks[0].training,
        "validation": tasks[0].validation,
        "test": test_pairs,
    }
    for split, pairs in expected.items():
        actual_arrays = benchmark.get_graphs(split).load().arrays
        for actual, expected_array in zip(actual_arrays, pairs.graphs.load().arrays, strict=True):
            np.testing.assert_array_equal(actual, expected_array, strict=True)
        if split != "test":
            np.testing.assert_array_equal(benchmark.get_parameters(split), pairs.parameters)
    np.testing.assert_array_equal(
        netsbi.summaries(benchmark.get_graphs("test")), netsbi.summaries(test_pairs.graphs)
    )


def test_the_pyg_datasets_hold_the_graphs_and_no_test_parameters():
    netsbi.export(model="dmc", out="data", **SIZES)
    benchmark = netsbi.load_benchmark("data")
    training = benchmark.to_pyg("training")
    assert len(training) == 180
    for index in (0, 179):
        (graph,) = benchmark.get_graphs("training")[index]
        arcs = set(map(tuple, training[index].edge_index.T.tolist()))
        assert arcs == set(graph.to_directed().edges)
        assert training[index].num_nodes == 30
    batch = next(iter(DataLoader(training[10:], batch_size=8)))
    np.testing.assert_allclose(batch.y, benchmark.get_parameters("training")[10:18], rtol=1e-6)

    Path("data/scoring/test_parameters.npy").unlink()
    test = benchmark.to_pyg("test")
    assert len(test) == 50
    assert all(set(data.keys()) == {"x", "edge_index"} for data in test)
    with pytest.raises(InputError, match="held out"):
        benchmark.get_parameters("test")
    with pytest.raises(InputError, match="Did you mean 'training'"):
        benchmark.to_pyg("train")


def test_writing_reading_and_pickling_do_not_hold_all_graphs_in_memory():
    options = {"model": "poisson", "nodes": 2000, "simulations": 1500, "test": 2, "jobs": 1}
    netsbi.export(out="data", **options).to_pyg("test")  # Simulates, and imports the modules.
    tracemalloc.start()
    try:
        training = netsbi.export(out="data", **options).to_pyg("training")
        copy = pickle.loads(pickle.dumps(training))
        assert copy[1000].edge_index.equal(training[1000].edge_index)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < Path("data/training/neighbors.npy").stat().st_size / 2


def test_a_suite_gives_the_defaults_and_must_leave_one_choice(run_cli):
    write_suite()
    process = run_cli("export", "suite.toml", "--out", "data")
    assert process.returncode == 2
    assert "--model (poisson, dmc)" in process.stderr
    process = run_cli("export", "suite.toml", "--model", "poisson", "--test", 10, "--out", "data")
    assert "180 training, 20 validation, 10 test graphs" in process.stdout


def test_an_interrupted_export_cannot_be_loaded(monkeypatch):
    netsbi.export(model="poisson", out="data", **SIZES)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(layout, "_write_npy_header", interrupt)
        with pytest.raises(KeyboardInterrupt):
            netsbi.export(model="poisson", out="data", seed=1, **SIZES)
    with pytest.raises(InputError, match="not a complete export"):
        netsbi.load_benchmark("data")
    assert netsbi.export(model="poisson", out="data", seed=1, **SIZES).manifest.seed == 1


def test_a_truncated_array_is_reported():
    benchmark = netsbi.export(model="poisson", out="data", **SIZES)
    path = Path("data/test/neighbors.npy")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"neighbors\.npy"):
        benchmark.get_graphs("test")


def test_an_export_has_the_test_pairs_of_the_committed_rows():
    suite = REPOSITORY_ROOT / "benchmarks/quick.toml"
    benchmark = netsbi.export(suite, model="edgewise", simulations=20, test=30, out="data")
    committed = read_fit(REPOSITORY_ROOT / "reports/quick", "edgewise_prior_500_2000_0.npz")
    losses = -benchmark.prior.log_prob(np.load("data/scoring/test_parameters.npy"))
    np.testing.assert_allclose(losses, committed.arrays["losses"][:30], atol=1e-5)


def test_pyg_batches_carry_directions_and_attributes():
    model = netsbi.mixture("both", ["homophily:group"], evolution=["reciprocity"])
    benchmark = netsbi.export(model=model, out="data", **SIZES)
    batch = next(iter(DataLoader(benchmark.to_pyg("training")[5:], batch_size=2)))
    expected = nx.disjoint_union_all(benchmark.get_graphs("training")[5:7])
    arcs = batch.edge_index[:, batch.edge_direction & 1 == 1]
    assert set(map(tuple, arcs.T.tolist())) == set(expected.edges)
    assert batch.node_attributes.tolist() == [[group] for _, group in expected.nodes(data="group")]
    assert batch.is_undirected()
