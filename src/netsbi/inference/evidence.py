"""Each model's evidence for one network, up to a common factor.

A classifier is trained on the simulations of each model's last round that are near the network in
size. Its probability of a model is proportional to the number of that model's attempted simulations
times the network's evidence under the round's proposal: omitting simulations by their size lowers
both the class frequency and the normalization of the class density, which cancel. Dividing by the
attempts and multiplying by the posterior mean of prior / proposal gives the prior's evidence.
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from netsbi._utils.logging import log_message
from netsbi.graphs.sequence import Graphs
from netsbi.inference.classifier import ModelClassifier
from netsbi.inference.config import InferenceConfig
from netsbi.inference.estimate import EvidenceEstimate
from netsbi.inference.model_check import compute_size_distances
from netsbi.inference.problem import Problem
from netsbi.inference.rounds import estimate_posterior
from netsbi.methods.motif_flow import MotifFlow
from netsbi.neural.feature_method import append_node_count_offset

_TEST_FRACTION = 0.1
_POOLED_NEAR_FRACTION = 0.5  # Of all models' simulations together.
_MIN_NEAR_COUNT = 50  # Per model, unless it has fewer.


def estimate_evidence(
    problems: Sequence[Problem],
    config: InferenceConfig,
    rng: np.random.Generator,
    device: str | None,
) -> EvidenceEstimate:
    """Estimate the posterior and the evidence of each problem, which all have the same network."""
    observed = problems[0].observed

    def compute_features(graphs: Graphs) -> np.ndarray:
        return append_node_count_offset(MotifFlow().features(graphs), graphs, observed.nodes[0])

    posteriors = []
    simulations = []
    for problem in problems:
        posterior, dataset = estimate_posterior(problem, MotifFlow(), config, rng, device)
        posteriors.append(posterior)
        simulations.append(dataset.graphs)

    training_tables = []
    test_tables = []
    for graphs, is_near in zip(simulations, _select_near(simulations, observed), strict=True):
        table = compute_features(graphs)[is_near]
        test_count = int(np.ceil(_TEST_FRACTION * len(table)))
        training_tables.append(table[test_count:])
        test_tables.append(table[:test_count])

    log_message("Training a classifier of the models.")
    observed_features = compute_features(observed)
    classifier = ModelClassifier.fit(training_tables, rng, observed_features, device)
    logits = classifier.compute_logits(observed_features, add_noise=False)[:, 0]
    test_logits = classifier.compute_logits(np.concatenate(test_tables), add_noise=True)
    offsets = np.array(
        [
            posterior.log_evidence_ratio - np.log(posterior.statistics.last_round)
            for posterior in posteriors
        ]
    )
    return EvidenceEstimate(
        posteriors=posteriors,
        class_probabilities=special.softmax(logits.mean(axis=0)),
        replicate_log_evidence=logits + offsets,
        test_probabilities=special.softmax(test_logits.mean(axis=0), axis=1),
        test_labels=np.repeat(np.arange(len(problems)), [len(table) for table in test_tables]),
    )


def _select_near(simulations: Sequence[Graphs], observed: Graphs) -> list[np.ndarray]:
    """Return a mask per model of the graphs within one common size distance of the network.

    The models' proposals have different bounds. Near the network, that changes only the class
    frequencies, which are counted. Further out, the classifier would have to learn it.
    """
    observed_counts = np.array([observed.nodes[0], observed.edges[0]])
    distances = [
        compute_size_distances(np.column_stack([graphs.nodes, graphs.edges]), observed_counts)
        for graphs in simulations
    ]
    threshold = max(
        np.quantile(np.concatenate(distances), _POOLED_NEAR_FRACTION),
        *(np.sort(model_distances)[:_MIN_NEAR_COUNT][-1] for model_distances in distances),
    )
    return [model_distances <= threshold for model_distances in distances]
