"""The file of the pretrained estimator."""

from functools import cache
from pathlib import Path

import numpy as np

from netsbi.errors import InputError
from netsbi.inference.discovery.estimator import LibraryEstimator
from netsbi.inference.discovery.features import FEATURE_VERSION
from netsbi.simulators.models.library import library
from netsbi.storage.records import read_record, write_record

PRETRAINED_PATH = Path(__file__).with_name("pretrained.npz")


def _convert_weights(estimator: LibraryEstimator, dtype: type[np.floating]) -> LibraryEstimator:
    weights = {name: weight.astype(dtype) for name, weight in estimator.weights.items()}
    return estimator.model_copy(update={"weights": weights})


def write_estimator(path: Path, estimator: LibraryEstimator) -> None:
    """Write `estimator`, with its weights in half precision."""
    write_record(path, _convert_weights(estimator, np.float16).to_record(), compress=True)


@cache
def load_pretrained_estimator(path: Path = PRETRAINED_PATH) -> LibraryEstimator:
    """Read an estimator of the built-in library.

    Raises:
        InputError: It was trained on another simulator or on other features.
    """
    estimator = LibraryEstimator.from_record(read_record(path))
    versions = {
        "feature version": (estimator.feature_version, FEATURE_VERSION),
        "model fingerprint": (estimator.model_fingerprint, library.compute_output_fingerprint()),
    }
    for name, (stored, current) in versions.items():
        if stored != current:
            raise InputError(
                f"{path} was trained for the {name} {stored}, but this netsbi has {current}. "
                "Reinstall netsbi, or rebuild the file with `make estimator`."
            )
    return _convert_weights(estimator, np.float32)
