"""Measure the wall time and peak memory of commands, with an empty cache and compiled kernels.

Usage: python benchmarks/studies/commands.py [KEYWORD...]

Keywords select the commands whose label contains one, and the other stored rows are kept. A child
process inherits this process's peak memory, so no recorded peak is below about 350 MiB.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import pandas as pd
from study import STUDIES_DIRECTORY, store_study

import netsbi

NODE_COUNTS = (50, 500, 5000, 20_000, 50_000)
SMALL_COUNT = 100  # Networks of 200 nodes from the prior of `social`.
NETWORK_PARAMETERS = {"growth_rate": 3, "evolution_rate": 2}
# The commands share one cache, so "again" must follow the run that it repeats.
ARGUMENTS_BY_LABEL = {
    "help": "--help",
    "list": "list",
    **{f"simulate, {n:,} nodes": f"simulate edgewise --nodes {n}" for n in NODE_COUNTS},
    "simulate, 100,000 graphs": "simulate edgewise --count 100000",
    **{f"describe, {n:,} nodes": f"describe {n}.csv" for n in NODE_COUNTS},
    "run motif-flow, 50,000 simulations": (
        "run --model edgewise --method motif-flow --simulations 50000 --test 10 --out run"
    ),
    **{f"infer, {n:,} nodes": f"infer {n}.csv --out infer" for n in NODE_COUNTS},
    "infer, 50 nodes, ten times the budget": "infer 50.csv --simulations 300000 --out tenfold",
    "infer, 500 nodes, again": "infer 500.csv --out again",
    **{f"discover, {n:,} nodes": f"discover {n}.csv --out discover" for n in NODE_COUNTS[:3]},
    "discover, 500 nodes, nothing compiled": "discover 500.csv --seed 1 --out cold",
    "discover, 500 nodes, 20,000 simulations": "discover 500.csv --simulations 20000 --out trained",
    "discover, 100 networks of 200 nodes": (
        f"discover {' '.join(f'small{index}.csv' for index in range(SMALL_COUNT))} --out many"
    ),
    "infer yeast under dmc": "infer yeast --model dmc --out yeast",
    "compare three models, 500 nodes": (
        "compare 500.csv --model edgewise --model dmc --model redirection --out compare"
    ),
}


def write_networks(directory: Path) -> None:
    for node_count in NODE_COUNTS:
        table = netsbi.simulate("edgewise", node_count, parameters=NETWORK_PARAMETERS, graphs=True)
        path = directory / f"{node_count}.csv"
        nx.write_edgelist(table["graph"][0], path, delimiter=",", data=False)
    for index, graph in enumerate(
        netsbi.simulate("social", 200, SMALL_COUNT, graphs=True)["graph"]
    ):
        nx.write_edgelist(graph, directory / f"small{index}.csv", delimiter=",", data=False)


def measure_command(label: str, directory: Path) -> dict[str, object]:
    command = [sys.executable, "-m", "netsbi", *ARGUMENTS_BY_LABEL[label].split()]
    environment = os.environ | {"NETSBI_CACHE": str(directory / "cache")}
    if "nothing compiled" in label:
        environment["NUMBA_CACHE_DIR"] = str(directory / "compiled")
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=directory, env=environment, stdout=subprocess.DEVNULL)
    _, wait_status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if wait_status:
        sys.exit(f"{label!r} exited with status {os.waitstatus_to_exitcode(wait_status)}.")
    return {"command": label, "seconds": seconds, "peak_mib": usage.ru_maxrss // 1024}


def main(keywords: list[str]) -> None:
    rows = {}
    stored_path = STUDIES_DIRECTORY / "commands.csv"
    if stored_path.exists():
        rows = {row["command"]: row for row in pd.read_csv(stored_path).to_dict("records")}
    with tempfile.TemporaryDirectory() as directory:
        write_networks(Path(directory))
        for label in ARGUMENTS_BY_LABEL:
            if not keywords or any(keyword in label for keyword in keywords):
                rows[label] = measure_command(label, Path(directory))
    store_study("commands", [rows[label] for label in ARGUMENTS_BY_LABEL if label in rows])


if __name__ == "__main__":
    main(sys.argv[1:])
