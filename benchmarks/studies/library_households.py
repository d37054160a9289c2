"""Does `discover` recover the households of villages in Karnataka (Banerjee et al. 2013)?

The arguments are pairs of files: a village's adjacency matrix, and its key. Row n of a key is the
identifier of the person in row n of the matrix, which without its last two digits is the household.
"""

import sys
from itertools import batched
from pathlib import Path

import numpy as np
from study import store_study

import netsbi


def run_trial(matrix_path: str, key_path: str) -> dict[str, object]:
    households = np.loadtxt(key_path, dtype=np.int64) // 100
    result = netsbi.discover(matrix_path)
    sources, targets = result.network.batch.to_edge_list().T
    size = result.content.household_size
    parameter_low, parameter_high = 1 + result.draws["housemates"].quantile([0.025, 0.975])
    return {
        "village": Path(key_path).stem.rpartition("_")[2],
        "fits": result.fits,
        "true_size": len(households) / len(np.unique(households)),
        "size": size.median,
        "low": size.low,
        "high": size.high,
        "parameter_low": parameter_low,
        "parameter_high": parameter_high,
        "true_share": np.mean(households[sources] == households[targets]),
        "share": result.content.mechanisms["household"].edge_share,
    }


if __name__ == "__main__":
    pairs = batched(sys.argv[1:], 2, strict=True)
    store_study("library_households", [run_trial(*pair) for pair in pairs])
