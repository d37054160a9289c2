"""The mean size of the households in the network itself.

`housemates` is the mean of the distribution that households are drawn from, which a hundred
households determine only loosely. Their own mean size is much better determined, by the partition
of the network into cliques.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from netsbi.features.clique_partition import compute_clique_sizes
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.inference.discovery.schema import Interval
from netsbi.simulators.engine.growth import ORIGIN_COLUMN
from netsbi.simulators.engine.mixture_options import FOUNDER_FRACTION
from netsbi.simulators.library.model import Library

_GRAPH_COUNT = 400  # The half whose cliques are nearest to the network's is used.
_MIN_GRAPH_COUNT = 80
_MAX_TOTAL_SIZE = 4_000_000  # The nodes and edges of all graphs, which are in memory together.


def _compute_mean_group_sizes(batch: CsrGraphBatch, sizes: np.ndarray) -> np.ndarray:
    """Return each graph's mean group size, given the size of every node's group."""
    return batch.node_counts / np.add.reduceat(1 / sizes, batch.node_offsets[:-1])


def compute_true_household_sizes(library: Library, batch: CsrGraphBatch) -> np.ndarray:
    """Return the mean size of the components of each simulated graph's household edges."""
    origin = 1 + library.mechanism_names.index("household")
    arcs = batch.to_edge_index()[:, batch.arc_columns[ORIGIN_COLUMN] == origin]
    shape = (len(batch.degrees), len(batch.degrees))
    _, labels = connected_components(coo_array((np.ones(arcs.shape[1]), arcs), shape=shape))
    return _compute_mean_group_sizes(batch, np.bincount(labels)[labels])


def _compute_regressors(batch: CsrGraphBatch) -> np.ndarray:
    sizes = compute_clique_sizes(batch)
    mean_log_sizes = np.add.reduceat(np.log(sizes), batch.node_offsets[:-1]) / batch.node_counts
    return np.column_stack([np.log(_compute_mean_group_sizes(batch, sizes)), mean_log_sizes])


def estimate_household_size(
    task: LibraryProblem, parameters: np.ndarray, rng: np.random.Generator
) -> Interval:
    """Regress the true size on the cliques' in posterior predictive graphs (Beaumont et al. 2002).

    Args:
        task: The network and its library.
        parameters: Posterior draws of the parameters of `task.problem.model`.
        rng: The source of all randomness.
    """
    problem = task.from_network(task.network, task.library.with_origins()).problem
    parameters = rng.choice(parameters, _GRAPH_COUNT)
    # Among founders, another mechanism can link housemates first, which hides their household.
    parameters[:, problem.model.prior.names.index(FOUNDER_FRACTION.name)] = 0
    graph_count = int(np.clip(_MAX_TOTAL_SIZE / problem.size, _MIN_GRAPH_COUNT, _GRAPH_COUNT))
    batch = problem.simulate(parameters[:graph_count], rng).graphs.load()
    log_sizes = np.log(compute_true_household_sizes(task.library, batch))
    differences = _compute_regressors(batch) - _compute_regressors(task.observed)
    nearest = np.argsort(np.linalg.norm(differences, axis=1))[: len(differences) // 2]
    log_sizes = log_sizes[nearest]
    differences = differences[nearest]
    design = np.column_stack([np.ones(len(nearest)), differences])
    coefficients = np.linalg.lstsq(design, log_sizes)[0]
    adjusted_sizes = np.exp(log_sizes - differences @ coefficients[1:])
    median, low, high = np.quantile(adjusted_sizes, [0.5, 0.025, 0.975])
    return Interval(median=median, low=low, high=high)
