"""Starting an estimator with further mechanisms or features from the pretrained weights."""

from collections.abc import Sequence

import numpy as np

from netsbi.inference.discovery import network
from netsbi.inference.discovery.bins import TargetBins
from netsbi.inference.discovery.estimator import LibraryEstimator
from netsbi.inference.discovery.examples import Examples
from netsbi.inference.discovery.training import create_estimator
from netsbi.simulators.library.model import Library


def transfer_weights(
    pretrained: LibraryEstimator, library: Library, examples: Examples, rng: np.random.Generator
) -> LibraryEstimator:
    """Return an estimator for `library` that has every part that `pretrained` has too."""
    new = create_estimator(library, examples, rng)

    def copy_target_rows(old_rows: np.ndarray, new_rows: np.ndarray) -> np.ndarray:
        return _copy_rows(old_rows, pretrained.target_names, new_rows, new.target_names)

    weights = {}
    for name, old_weight in pretrained.weights.items():
        if name.startswith(network.TARGET_PREFIX):
            weights[name] = copy_target_rows(old_weight, new.weights[name])
        elif name.startswith(network.SHARE_PREFIX):
            weights[name] = _copy_rows(
                old_weight, pretrained.mechanism_names, new.weights[name], new.mechanism_names
            )
        else:
            weights[name] = new.weights[name] if name == "extra_input" else old_weight
    bins = TargetBins(
        edges=copy_target_rows(pretrained.bins.edges, new.bins.edges),
        probabilities=copy_target_rows(pretrained.bins.probabilities, new.bins.probabilities),
    )
    transform = pretrained.transform.model_copy(update={"extras": new.transform.extras})
    return new.model_copy(update={"weights": weights, "bins": bins, "transform": transform})


def _copy_rows(
    old_rows: np.ndarray, old_names: Sequence[str], new_rows: np.ndarray, new_names: Sequence[str]
) -> np.ndarray:
    """Return `new_rows`, with each row replaced by the old one of the same name, if any."""
    rows_by_name = dict(zip(old_names, old_rows, strict=True))
    return np.array([rows_by_name.get(*item) for item in zip(new_names, new_rows, strict=True)])
