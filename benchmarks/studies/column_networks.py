"""Does `discover` find the known mechanisms of Lazega's lawyers and of the s50 pupils?

Usage: python benchmarks/studies/column_networks.py DIRECTORY [TRIAL_PREFIX]

DIRECTORY has lazega/friends.csv and s50/arcs.csv, with the columns source, target and, for s50,
wave. Beside each is nodes.csv, whose first column is the node. Lazega's has the column office.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from resumable import run_missing_trials

import netsbi

SHUFFLE_COUNT = 10
SHUFFLE_SIMULATIONS = 6000
MECHANISMS = ("reciprocity", "homophily:office", "transitive", "cyclic")


def run_discovery(path: Path, **options: object) -> dict[str, object]:
    result = netsbi.discover(path, directed=True, jobs=1, **options)
    probabilities = result.mechanisms.set_index("mechanism")["probability"]
    return {
        "simulations": result.content.simulations,
        "fits": result.fits,
        "p_value": result.content.p_value,
        **probabilities.reindex(MECHANISMS),
    }


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    lawyers = pd.read_csv(directory / "lazega" / "nodes.csv")
    run_lazega = partial(run_discovery, directory / "lazega" / "friends.csv", homophily="office")
    trials = {
        "s50": partial(
            run_discovery,
            directory / "s50" / "arcs.csv",
            attributes=directory / "s50" / "nodes.csv",
            time="wave",
        ),
        "lazega": partial(run_lazega, attributes=lawyers),
    }
    for seed in range(SHUFFLE_COUNT):
        offices = np.random.default_rng(seed).permutation(lawyers["office"])
        trials[f"shuffle {seed}"] = partial(
            run_lazega, attributes=lawyers.assign(office=offices), simulations=SHUFFLE_SIMULATIONS
        )
    run_missing_trials("column_networks", trials, prefix="".join(sys.argv[2:]))
