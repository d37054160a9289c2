"""The options `directed`, `attributes`, `homophily` and `time`."""

from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from readers.reading import assert_refused, read_text

from netsbi import Graphs, InputError, read_network
from netsbi.readers.network import Network

ARCS = [("Ana", "Bo", 3), ("Bo", "Ana", 1), ("Bo", "Cy", 1), ("Di", "Cy", 3), ("Ana", "Bo", 5)]
EDGE_LIST = "from,to,stage\n" + "".join(f"{u},{v},{time}\n" for u, v, time in ARCS)
NODE_TABLE = "name,office,age\nDi,Rome,51.5\nCy,Oslo,\nBo,Oslo,33\nAna,NA,40\nEd,Rome,29\n"
OPTIONS = {"directed": True, "homophily": "office,age", "time": "stage", "time_form": "dates"}


def to_labeled_graph(network):
    [graph] = Graphs([network.batch])
    return nx.relabel_nodes(graph, dict(enumerate(network.labels)))


def create_graph():
    graph = nx.MultiDiGraph()
    graph.add_node("Ana", age=40.0)
    graph.add_node("Cy", office="Oslo")
    for name, office, age in [("Bo", "Oslo", 33.0), ("Di", "Rome", 51.5), ("Ed", "Rome", 29.0)]:
        graph.add_node(name, office=office, age=age)
    graph.add_weighted_edges_from(ARCS, weight="stage")
    return graph


def read_source(kind):
    if kind in ("networkx", "igraph"):
        graph = create_graph()
        source = graph if kind == "networkx" else igraph.Graph.from_networkx(graph, "name")
        return read_network(source, **OPTIONS)
    if kind in ("graphml", "gexf", "gml"):
        getattr(nx, f"write_{kind}")(create_graph(), f"network.{kind}")
        return read_network(f"network.{kind}", **OPTIONS)
    Path("nodes.csv").write_text(NODE_TABLE)
    frame = pd.read_csv("nodes.csv")
    frame.to_csv("with_row_numbers.csv")
    Path("european.csv").write_text(frame.to_csv(sep=";", decimal=",", index=False), "utf-16")
    frames = {"frame": frame, "indexed frame": frame.set_index("name")}
    return read_text(EDGE_LIST, attributes=frames.get(kind, kind), **OPTIONS)


@pytest.mark.parametrize(
    "kind",
    [
        *("nodes.csv", "with_row_numbers.csv", "european.csv", "frame", "indexed frame"),
        *("networkx", "igraph", "graphml", "gexf", "gml"),
    ],
)
def test_every_source_gives_the_same_columns(kind):
    network = read_source(kind)
    graph = to_labeled_graph(network)
    expected_arcs = {("Ana", "Bo", 0), ("Bo", "Ana", 0), ("Bo", "Cy", 0), ("Di", "Cy", 1)}
    assert set(graph.edges(data="time")) == expected_arcs
    assert nx.get_node_attributes(graph, "office") == {"Bo": 0, "Cy": 0, "Di": 1, "Ed": 1}
    assert nx.get_node_attributes(graph, "age") == {"Ana": 40, "Bo": 33, "Di": 51.5, "Ed": 29}
    assert (network.isolated, network.includes_isolated_nodes) == (1, True)
    assert "missing at random for 1 node(s): Ana." in str(network)
    attributes = {"office": "categorical", "age": "numeric"}
    assert network.describe()["used"] == {"arcs": 4, "periods": 2, "attributes": attributes}
    restored = Network.from_header(network.to_header(), network.batch)
    assert restored.attributes["office"].categories == {"Oslo": 0, "Rome": 1}


def test_unused_columns_are_reported_with_the_option_that_uses_them():
    graph = nx.DiGraph([(0, 1, {"time": 1})])
    graph.add_node(0, office=1)
    network = read_network(graph)
    assert network.batch.column_names == []
    for text in (str(network), " ".join(network.describe()["notes"])):
        assert all(option in text for option in ("--directed", "--time", "--homophily"))
    assert "--directed" in str(read_text(EDGE_LIST))


def test_undirected_records_of_a_mixed_file_are_mutual():
    pajek = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n1 2\n*Edges\n2 3\n'
    gephi = "Source,Target,Type\na,b,Directed\nb,c,Undirected\n"
    for content in (pajek, gephi):
        graph = to_labeled_graph(read_text(content, directed=True))
        assert set(graph.edges) == {("a", "b"), ("b", "c"), ("c", "b")}


def read_attribute(values, reference="x", **options):
    graph = nx.path_graph(len(values))
    nx.set_node_attributes(graph, dict(enumerate(values)), "x")
    return read_network(graph, homophily=[reference], **options).attributes["x"]


@pytest.mark.parametrize(
    ("values", "reference", "expected", "is_categorical"),
    [
        ([3, 1, 3, None], "x", [3, 1, 3, np.nan], True),
        ([3, 1, 3], "x:numeric", [3, 1, 3], False),
        ([-1, 1, 1], "x", [0, 1, 1], True),
        ([True, False, True], "x", [1, 0, 1], True),
        (["None", "Some", "None", ""], "x", [0, 1, 0, np.nan], True),
        ([*range(11), 0], "x", [*range(11), 0], False),
        ([*range(11), 0], "x:categorical", [*range(11), 0], True),
    ],
)
def test_an_attributes_kind_is_detected_or_given(values, reference, expected, is_categorical):
    attribute = read_attribute(values, reference)
    np.testing.assert_array_equal(attribute.values, expected)
    assert bool(attribute.categories) == is_categorical


def test_added_isolated_nodes_have_missing_attributes():
    network = read_network(read_source("networkx"), nodes=7)
    assert np.isnan(network.attributes["age"].values[5:]).all()
    assert network.describe()["used"]["arcs"] == 4
    np.testing.assert_array_equal(read_attribute([1, 1, 2], nodes=4).values, [1, 1, 2, np.nan])


@pytest.mark.parametrize(
    ("values", "reference", "message"),
    [
        ([1.5, 2.5, "unknown"], "x", "node '2' is 'unknown', which is not a finite number"),
        ([1, 1, None], "x", "1 distinct value"),
        (["a", "b", "c"], "x", "No two nodes have the same value"),
        ([1, 1, 2], "xx", "Unknown node attribute 'xx'. Did you mean 'x'"),
    ],
)
def test_an_unusable_attribute_is_refused(values, reference, message):
    with pytest.raises(InputError, match=message):
        read_attribute(values, reference)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,x\nAna,1\nBo,2\n", "does not list the node 'Cy', 'Di'"),
        (NODE_TABLE + "Bo,Rome,1\n", "lists the node 'Bo' more than once"),
    ],
)
def test_a_node_table_that_does_not_match_is_refused_by_name(table, message):
    Path("nodes.csv").write_text(table)
    assert_refused(EDGE_LIST, message, attributes="nodes.csv")


def format_path(times):
    rows = [f"n{index},n{index + 1},{time}\n" for index, time in enumerate(times)]
    isolated_edges = [f"a{index},b{index},{times[-1]}\n" for index in range(8)]
    return "source,target,t\n" + "".join(rows + isolated_edges)


@pytest.mark.parametrize(
    "times",
    [
        ["10", "0", "9.5"],
        ["2021-01-05", "2020-12-31 23:00", "2021-01-04T10:00:00Z"],
        ["01/02/2021", "13/01/2020", "02/01/2021"],
        ["02/01/2021", "01/13/2020", "01/02/2021"],
        ["1 Feb 2021", "5 Dec 2020", "9 Jan 2021"],
        ["wave10", "wave1", "wave2"],
    ],
)
def test_times_are_ordered_by_their_meaning(times):
    graph = to_labeled_graph(read_text(format_path(times), time=3, columns="1,2"))
    assert [graph.edges[f"n{index}", f"n{index + 1}"]["time"] for index in range(3)] == [2, 0, 1]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["1", "", "2"], "from 'n1' to 'n2' has '' in the time column 't'"),
        (["2020-01-01", "soon", "2020-01-02"], "has 'soon'"),
        (["01/02/2021", "02/01/2021"], "may start with the day or with the month"),
        (["1", "1"], "at least two distinct values"),
    ],
)
def test_unusable_times_are_refused(times, message):
    assert_refused(format_path(times), message, time="t", columns="1,2")


def test_a_time_of_zero_is_not_a_weight_and_fine_times_are_merged():
    content = "".join(f"{node} {node + 1} {node * 7 % 40}\n" for node in range(40))
    network = read_text(content, time=3)
    assert network.edges == 40
    assert np.bincount(network.batch.arc_columns["time"]).tolist() == [8] * 10


def test_recurring_pairs_are_waves_unless_none_dissolves():
    content = "source,target,wave\na,b,1\nb,c,1\na,b,2\nb,a,2\nc,d,2\n"
    network = read_text(content, time="wave", directed=True)
    graph = to_labeled_graph(network)
    assert {(u, v, data["wave_1"], data["wave_2"]) for u, v, data in graph.edges(data=True)} == {
        ("a", "b", True, True),
        ("b", "a", False, True),
        ("b", "c", True, False),
        ("c", "d", False, True),
    }
    assert read_text(content + "b,c,2\n", time="wave").describe()["used"] == {"periods": 2}


def test_options_that_do_not_apply_are_refused():
    with pytest.raises(InputError, match="this source is undirected"):
        read_network(nx.path_graph(3), directed=True)
    assert_refused(EDGE_LIST, "Unknown column 'stag'", time="stag")
    assert_refused(EDGE_LIST, "Pass a node table with --attributes", homophily="office")
    assert_refused(EDGE_LIST, "There is no node table office", attributes="office")
    assert_refused(EDGE_LIST, "--time-form needs --time", time_form="waves")
    with pytest.raises(InputError, match="Cannot apply attributes"):
        read_network(read_text(EDGE_LIST), attributes=pd.DataFrame({"name": ["Ana"]}))
