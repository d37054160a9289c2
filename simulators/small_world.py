"""An example of a model in plain networkx."""

import networkx as nx

import netsbi


@netsbi.model("small-world", {"rewiring": "uniform(0, 1)"}, min_nodes=7)
def small_world(parameters, nodes, rng):
    """A ring whose edges are rewired at random (Watts and Strogatz 1998)."""
    return nx.watts_strogatz_graph(nodes, 6, parameters["rewiring"], seed=int(rng.integers(2**32)))
