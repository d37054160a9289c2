"""Rebuild the pretrained estimator of `netsbi discover`. `make estimator` runs this script.

The simulations are kept in a work directory, so an interrupted run resumes with the next shard.
"""

from pathlib import Path

import numpy as np
import typer

from netsbi._utils.threads import map_threads
from netsbi.inference.discovery.examples import Examples, concatenate_examples
from netsbi.inference.discovery.features import FEATURE_VERSION
from netsbi.inference.discovery.pretrained import PRETRAINED_PATH, write_estimator
from netsbi.inference.discovery.prior_examples import simulate_prior_examples
from netsbi.inference.discovery.training import TrainingSchedule, create_estimator, train_estimator
from netsbi.simulators.models.library import library
from netsbi.simulators.sampling import Stream, create_rng
from netsbi.storage.records import Record, read_record, write_record

SHARD_COUNT = 64
SIMULATIONS_PER_SHARD = 12_800
SCHEDULE = TrainingSchedule(
    epochs=14, batch_size=1024, learning_rate=4e-3, weight_decay=0.05, logs_epochs=True
)


def load_or_simulate_shard(directory: Path, index: int) -> Examples:
    path = directory / f"{index}.npz"
    if not path.is_file():
        rng = create_rng(0, Stream.TRAINING, index)
        examples = simulate_prior_examples(library, SIMULATIONS_PER_SHARD, rng)
        write_record(path, Record({}, examples._asdict()))
    return Examples(**read_record(path).arrays)


def load_or_simulate_examples(work_directory: Path, shard_count: int) -> Examples:
    directory = work_directory / f"{library.compute_output_fingerprint()}-{FEATURE_VERSION}"
    shards = map_threads(
        lambda index: load_or_simulate_shard(directory, index), range(shard_count), "Simulating"
    )
    return concatenate_examples(shards)


def main(work_directory: Path = Path("out/estimator")) -> None:
    examples = load_or_simulate_examples(work_directory, SHARD_COUNT)
    rng = np.random.default_rng(0)
    estimator = create_estimator(library, examples, rng)
    write_estimator(PRETRAINED_PATH, train_estimator(estimator, library, examples, SCHEDULE, rng))


if __name__ == "__main__":
    typer.run(main)
