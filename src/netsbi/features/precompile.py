"""Compiling the feature kernels of an inference while the caller compiles its simulator."""

from pathlib import Path

from netsbi._utils.background_compilation import start_background_compilation
from netsbi.features.check_statistics import get_histogram_sizes
from netsbi.features.clique_partition import compute_clique_sizes
from netsbi.features.structural import compute_structural_statistics
from netsbi.features.summaries import compute_basic_statistics
from netsbi.features.triangle_subgraph import extract_triangle_subgraphs
from netsbi.graphs.batch import CsrGraphBatch


def start_feature_compilation() -> None:
    """Compile the structural features and the check statistics in a second process.

    It returns at once, and does nothing if they are cached.
    """
    start_background_compilation(Path(__file__))


def _call_feature_kernels() -> None:
    """Call the kernels in the order in which an inference needs them."""
    batch = CsrGraphBatch.from_edges(2, [(0, 1)])
    compute_structural_statistics(batch)
    get_histogram_sizes(batch)
    compute_basic_statistics(batch)
    extract_triangle_subgraphs(batch)
    compute_clique_sizes(batch)


if __name__ == "__main__":
    _call_feature_kernels()
