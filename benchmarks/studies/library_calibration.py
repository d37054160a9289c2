"""Are the pretrained estimator's probabilities and intervals calibrated on new simulations?"""

import numpy as np
from sklearn.metrics import roc_auc_score
from study import store_study

from netsbi._utils.threads import map_threads
from netsbi.inference.discovery.bins import MIN_EDGE_SHARE
from netsbi.inference.discovery.examples import Examples, concatenate_examples
from netsbi.inference.discovery.pretrained import load_pretrained_estimator
from netsbi.inference.discovery.prior_examples import MAX_NODES, simulate_prior_examples
from netsbi.simulators.models.library import library
from netsbi.simulators.sampling import Stream, create_rng

# The range of observed nodes, and the number of graphs to simulate in it.
SIZE_RANGES = {(30, 200): 6400, (200, 1000): 6400, (1000, MAX_NODES): 3200}
AUC_NODE_COUNT = 500
AUC_GRAPH_COUNT = 6400
CHUNK_SIZE = 320
PROBABILITY_BIN_COUNT = 10


def simulate_test_examples(node_range: tuple[int, int], count: int) -> Examples:
    def simulate_chunk(index: int) -> Examples:
        rng = create_rng(0, Stream.TEST, *node_range, index)
        return simulate_prior_examples(library, CHUNK_SIZE, rng, node_range)

    return concatenate_examples(map_threads(simulate_chunk, range(count // CHUNK_SIZE)))


def compute_calibration_error(probabilities: np.ndarray, is_present: np.ndarray) -> float:
    """Return the expected calibration error over equal-width bins."""
    bins = np.minimum(probabilities * PROBABILITY_BIN_COUNT, PROBABILITY_BIN_COUNT - 1).astype(int)
    return np.abs(np.bincount(bins, probabilities - is_present)).sum() / len(bins)


def score_examples(label: str, examples: Examples) -> dict[str, object]:
    estimator = load_pretrained_estimator()
    embeddings, levels = estimator.embed_robustly(examples.features)
    posterior = estimator.compute_shares(embeddings)
    shares = examples.edge_shares
    columns = list(zip(posterior.probabilities.T, (shares >= MIN_EDGE_SHARE).T, strict=True))
    # A share is often exactly 0, so an interval with that end covers more than its level. With
    # ties broken at random, the coverage of an exact posterior is 95%.
    rng = np.random.default_rng(0)
    is_covered = (posterior.compute_quantiles(0.025) <= shares) & (
        shares <= posterior.compute_quantiles(0.975) + 1e-6
    )
    ranks = posterior.compute_randomized_ranks(shares, rng)
    aucs = [roc_auc_score(is_present, probabilities) for probabilities, is_present in columns]
    return {
        "nodes": label,
        "graphs": len(shares),
        "atypical": np.mean(levels > 0),
        "calibration_error": np.mean([compute_calibration_error(*column) for column in columns]),
        "coverage": is_covered.mean(),
        "randomized_coverage": np.mean(np.abs(ranks - 0.5) <= 0.475),
        "auc": np.mean(aucs),
        **{f"auc_{name}": auc for name, auc in zip(library.mechanism_names, aucs, strict=True)},
    }


if __name__ == "__main__":
    rows = []
    for (low, high), count in SIZE_RANGES.items():
        # Graphs are selected by their observed size, so those that grew beyond it are needed too.
        examples = simulate_test_examples((low, round(1.5 * high)), count)
        node_counts = examples.features.node_counts
        is_in_range = (low <= node_counts) & (node_counts <= high)
        rows.append(score_examples(f"{low:,} to {high:,}", examples.select(is_in_range)))
    examples = simulate_test_examples((AUC_NODE_COUNT, AUC_NODE_COUNT), AUC_GRAPH_COUNT)
    store_study("library_calibration", [*rows, score_examples(str(AUC_NODE_COUNT), examples)])
