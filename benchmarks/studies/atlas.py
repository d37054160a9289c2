"""Run `discover` on the networks of atlas.toml, and write reports/atlas.

An optional argument is a directory that already holds the files, under any names. The verdicts of
`edgewise` and `social` come from the study of verdicts.py.
"""

import hashlib
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd
from study import STUDIES_DIRECTORY, store_study
from verdicts import find_outlying_statistics

import netsbi
from netsbi._utils.threads import map_threads
from netsbi.datasets.catalog import RemoteFile
from netsbi.datasets.download import fetch_file
from netsbi.inference.discovery.collection import DiscoveryCollection, summarize_collection
from netsbi.readers.network import Network

ATLAS_DIRECTORY = STUDIES_DIRECTORY.parent / "atlas"
EXAMPLE_NETWORK = "karnataka"  # The README shows its output.
WIDTH_GRAPH_COUNT = 300
MAX_RECHECKED_NODES = 600  # The independent check takes minutes on larger networks.


class AtlasNetwork(NamedTuple):
    name: str
    domain: str
    network: Network


def read_networks(local_directory: Path | None) -> Iterator[AtlasNetwork]:
    local_paths = local_directory.iterdir() if local_directory else []
    paths_by_hash = {hashlib.sha256(path.read_bytes()).hexdigest(): path for path in local_paths}
    for source in tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["source"]:
        for name, entry in source["networks"].items():
            path = PurePosixPath(entry["path"])
            remote = RemoteFile(path.name, source["revision"], str(path.parent), entry["sha256"])
            file = paths_by_hash.get(remote.sha256) or fetch_file(remote)
            network = netsbi.read_network(file, **entry.get("options", {}))
            yield AtlasNetwork(name, entry["domain"], network)


def describe_result(entry: AtlasNetwork, result: netsbi.Discovery) -> dict[str, object]:
    graphs = result.simulate(WIDTH_GRAPH_COUNT)
    low, high = np.quantile(2 * graphs.edges / graphs.nodes, [0.025, 0.975])
    is_rechecked = result.fits and entry.network.nodes <= MAX_RECHECKED_NODES
    return {
        "network": entry.name,
        "domain": entry.domain,
        "nodes": entry.network.nodes,
        "edges": entry.network.edges,
        "fits": result.fits,
        "p_value": result.content.p_value,
        "typical": result.content.typical,
        "failed": " ".join(result.checks.index[result.checks["fails"]]),
        "mean_degree_width": (high - low) / result.content.checks["mean_degree"].observed,
        "rechecked": is_rechecked,
        "outside": " ".join(find_outlying_statistics(result)) if is_rechecked else "",
        "smallest_model": " ".join(result.content.smallest_model),
        "smallest_model_fits": result.content.smallest_model_fits,
    }


def main(local_directory: Path | None) -> None:
    entries = sorted(read_networks(local_directory), key=lambda entry: (entry.domain, entry.name))
    results = map_threads(lambda entry: netsbi.discover(entry.network), entries)
    rows = pd.DataFrame(map(describe_result, entries, results))
    store_study("atlas", rows.to_dict("records"))
    discoveries = {entry.name: result for entry, result in zip(entries, results, strict=True)}
    collection = DiscoveryCollection(
        content=summarize_collection(discoveries, command=""), discoveries=discoveries
    )
    ATLAS_DIRECTORY.mkdir(exist_ok=True)
    example = f"{netsbi.discover(EXAMPLE_NETWORK)}\n"
    (ATLAS_DIRECTORY / f"{EXAMPLE_NETWORK}.txt").write_text(example, encoding="utf-8")
    for name, content in collection.encode_data_files().items():
        (ATLAS_DIRECTORY / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
