"""How long do `infer` and `discover` take at 500 nodes with direction, attributes and time?

Each runs at its default budget on one thread, with its report, on a simulation of about 2,000 arcs.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np
from resumable import run_missing_trials

import netsbi
from netsbi.simulators.column_models import observe_columns
from netsbi.simulators.columns import ObservedColumns, create_example_attributes
from netsbi.simulators.sampling import sample_prior_predictive

NODE_COUNT = 500
GROWTH = ["ra", "transitive", "homophily:group"]


def simulate_dated_graph() -> nx.DiGraph:
    model = netsbi.mixture("true", GROWTH, evolution=["reciprocity"])
    columns = ObservedColumns(
        directed=True,
        attributes=create_example_attributes(model.attribute_inputs),
        period_ends=np.arange(1, 101) / 100,
    )
    fixed = {"growth_rate": 3.3, "evolution_rate": 1, "growth_ra": 0.2, "growth_transitive": 0.3}
    observed_model = observe_columns(model, columns)
    [graph] = sample_prior_predictive(observed_model, NODE_COUNT, 0, range(1), fixed=fixed).graphs
    return graph


def create_waves(graph: nx.DiGraph) -> nx.MultiDiGraph:
    """Return three waves, each of which has the arcs of a sliding window of `graph`'s periods."""
    waves = nx.MultiDiGraph()
    waves.add_nodes_from(graph.nodes(data=True))
    for wave in range(3):
        arcs = [arc for *arc, time in graph.edges(data="time") if 0 <= time - 15 * wave < 70]
        waves.add_edges_from(arcs, time=wave)
    return waves


def run_command(command: Callable[..., netsbi.Inference], graph: nx.DiGraph) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as directory:
        result = command(
            graph, directed=True, homophily="group", time="time", jobs=1, out=directory
        )
    return {"simulations": result.content.simulations}


if __name__ == "__main__":
    graph = simulate_dated_graph()
    trials = {
        "discover, dates": partial(run_command, netsbi.discover, graph),
        "discover, waves": partial(run_command, netsbi.discover, create_waves(graph)),
        "infer, dates": partial(run_command, netsbi.infer, graph),
    }
    run_missing_trials("column_timing", trials, prefix="".join(sys.argv[1:]))
