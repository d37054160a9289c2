import json
import shlex
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import STORED_DIRECTORY, run_python

import netsbi
from netsbi import InputError
from netsbi.inference.discovery import refinement
from netsbi.inference.discovery.result import DISCOVERY_FILES
from netsbi.inference.findings import suggest_discovery
from netsbi.plugins.registry import resolve_model

HUB_MECHANISM = '''
import netsbi
from netsbi import ops


@netsbi.mechanism("elders")
def link_to_elder(g):
    """Link to one of the first three nodes."""
    ops.link(g, ops.new_node(g), min(int(3 * ops.uniform(g)), ops.new_node(g)))
'''


def write_graph(path, graph):
    Path(path).parent.mkdir(exist_ok=True)
    nx.write_edgelist(graph, path, delimiter=",", data=False)
    return path


@pytest.fixture(scope="module")
def village():
    model = netsbi.mixture("village", ["ra"], each_node=["household"])
    fixed = {"housemates": 3, "growth_rate": 1.5}
    return netsbi.simulate(model, 200, parameters=fixed, graphs=True)["graph"][0]


def test_households_are_recovered_and_every_file_opens_again(village, run_cli):
    process = run_cli("discover", write_graph("village.csv", village), "--out", "out")
    assert process.stdout.startswith("The library's mechanisms can produce")
    assert all(Path("out", name).is_file() for name in DISCOVERY_FILES)
    table = pd.read_csv("out/mechanisms.csv", index_col="mechanism")
    assert table["probability"]["household"] > 0.95
    assert table["edge_share"]["household"] == pytest.approx(1.875 / 3.375, abs=0.1)
    assert table["edge_share"].sum() == pytest.approx(1, abs=0.01)
    assert table.eval("low <= edge_share <= high").all()

    result = netsbi.load_result("out")
    assert result.to_dict() == json.loads(Path("out/summary.json").read_text())
    low, high = result.draws["housemates"].quantile([0.025, 0.975])
    assert 2 < low < 3 < high < 4.5
    assert np.median(result.simulate(50).edges) == pytest.approx(village.size(), rel=0.1)
    assert "not proven to have made it" in result.to_html()
    assert result.plot("checks").axes

    assert "household" in result.content.smallest_model
    assert "housemates" in resolve_model("out/model.toml").prior.names
    assert netsbi.simulate("out/model.toml", 50, 5)["edges"].min() > 0


@pytest.mark.parametrize(
    ("expected", "graph"),
    [
        ("spatial", nx.random_geometric_graph(150, 0.15, seed=1)),
        ("duplication", nx.duplication_divergence_graph(150, 0.45, seed=1)),
        ("triad", nx.powerlaw_cluster_graph(150, 3, 0.9, seed=1)),
    ],
)
def test_the_mechanism_of_a_networkx_generator_has_the_largest_share(expected, graph):
    assert netsbi.discover(graph).mechanisms["mechanism"][0] == expected


def test_the_size_of_the_observed_households_is_covered():
    sizes = np.random.default_rng(0).poisson(3, 50) + 1
    graph = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    graph.add_edges_from(nx.gnm_random_graph(len(graph), 250, seed=0).edges)
    size = netsbi.discover(graph).content.household_size
    assert size.low < sizes.mean() < size.high < size.low + 1


def test_a_lattice_gets_no_confident_answer_in_silence():
    result = netsbi.discover(nx.grid_2d_graph(10, 10))
    assert not result.fits
    assert not result.content.typical
    assert not result.content.smallest_model_fits
    assert repr(result).startswith(("MISFIT", "NOT CONVERGED"))


def test_probabilities_depend_on_neither_the_seed_nor_the_node_order():
    graph = nx.les_miserables_graph()
    shuffled = nx.Graph(np.random.default_rng(0).permutation(list(graph.edges)).tolist())
    expected = netsbi.discover(graph, weight="none").mechanisms.set_index("mechanism")
    actual = netsbi.discover(shuffled, seed=1).mechanisms.set_index("mechanism")
    assert (actual["probability"] - expected["probability"]).abs().max() < 0.02


def test_a_pretrained_run_does_not_import_torch():
    source = "import sys, netsbi; netsbi.discover('karate', out='o'); print('torch' in sys.modules)"
    assert run_python(source) == "False\n"


def test_several_networks_get_one_table_and_can_be_contrasted(village, run_cli):
    graphs = {
        "a/net.csv": village,
        "b/net.csv": nx.barabasi_albert_graph(100, 2, seed=0),
        "=<b>.csv": nx.barabasi_albert_graph(80, 2, seed=1),
    }
    paths = [write_graph(path, graph) for path, graph in graphs.items()]
    assert run_cli("discover", *paths, "--out", "out").returncode == 0
    table = pd.read_csv("out/mechanisms.csv")
    assert table["network"].unique().tolist() == ["net", "net-2", "'=<b>"]
    assert "=<b>" not in Path("out/report.html").read_text()
    collection = netsbi.load_result("out")
    assert collection.discoveries["net-2"].network.nodes == 100
    assert Path("out/mechanisms.png").is_file()

    differences = netsbi.contrast("out/net", "out/net-2").differences.set_index("quantity")
    assert differences["high"]["household_share"] < -0.3
    groups = {"net": "village", "net-2": "web", "=<b>": "web"}
    assert len(netsbi.contrast("out", groups=groups).content.groups["web"]) == 2


def test_a_users_mechanism_is_learned_from_the_pretrained_weights(monkeypatch):
    monkeypatch.setattr(refinement, "_CANDIDATE_COUNT", 500)
    monkeypatch.setattr(refinement, "_MIN_ACCEPTANCE", 0.1)
    monkeypatch.setattr(refinement, "_EPOCH_COUNT", 3)
    Path("elders.py").write_text(HUB_MECHANISM)
    model = netsbi.mixture("elders", ["ra", "elders.py:elders"], links="fixed", initial_nodes=2)
    fixed = {"growth_rate": 3, "growth_elders": 0.5}
    [graph] = netsbi.simulate(model, 50, parameters=fixed, graphs=True)["graph"]
    result = netsbi.discover(graph, mechanisms=["elders.py:elders"], simulations=2400, out="out")
    assert (result.content.simulations, result.content.rounds) == (2400, 3)
    row = result.content.mechanisms["elders"]
    assert row.probability > 0.4  # Under the prior, it is 0.16.
    assert row.description == "Link to one of the first three nodes."
    assert resolve_model("out/model.toml").prior.names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"simulations": 3}, "simulations must be between"),
        ({"mechanisms": ["spatial"]}, "already has a mechanism"),
        ({"mechanisms": ["spacial"]}, "Did you mean 'spatial'"),
        ({"seed": -1}, "seed must be between"),
    ],
)
def test_an_invalid_option_is_refused_before_any_output(arguments, message):
    with pytest.raises(InputError, match=message):
        netsbi.discover("karate", out="out", **arguments)
    assert not Path("out").exists()


def test_an_edited_model_file_is_not_overwritten():
    Path("out").mkdir()
    Path("out/model.toml").write_text("# mine")
    with pytest.raises(InputError, match=r"model\.toml exists"):
        netsbi.discover("karate", out="out")
    assert Path("out/model.toml").read_text() == "# mine"


def test_the_suggested_command_repeats_the_reading_options(run_cli):
    Path("my net.csv").write_text("a,b,w\n1,2,1\n2,3,5\n3,4,5\n")
    network = netsbi.read_network("my net.csv", columns="a,b", weight="w", min_weight=2)
    command = shlex.split(suggest_discovery(network.cli_arguments).partition("run: ")[2])
    assert command[:2] == ["netsbi", "discover"]
    assert run_cli("describe", *command[2:-2]).stdout == f"{network}\n"


def test_a_stored_result_opens_whole():
    result = netsbi.load_result(STORED_DIRECTORY / "results" / "discover")
    assert result.mechanisms["mechanism"][0] == "popularity"
    shares = result.sample_edge_shares(2000)["popularity"]
    assert shares.mean() == pytest.approx(result.mechanisms["edge_share"][0], abs=0.03)
    assert np.median(result.simulate(20).edges) == pytest.approx(78, rel=0.3)
    assert "popularity" in result.to_html()
