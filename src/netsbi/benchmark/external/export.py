"""`netsbi export`: writing the pairs of a benchmark to a directory."""

from __future__ import annotations

from pathlib import Path

from netsbi._utils.threads import limit_threads
from netsbi.benchmark.cost_estimate import check_resources
from netsbi.benchmark.external import layout
from netsbi.benchmark.external.loading import Benchmark, load_benchmark
from netsbi.benchmark.job import SimulationPlan
from netsbi.benchmark.planning import expand_main_grid
from netsbi.errors import InputError
from netsbi.plugins.fitting import split_train_validation
from netsbi.plugins.registry import ModelLike
from netsbi.protocols import SimulationDataset
from netsbi.simulators.sampling import Stream
from netsbi.storage.output_directory import OutputDirectory


def export(
    suite: Path | str | None = None,
    *,
    out: Path | str,
    model: ModelLike | None = None,
    nodes: int | None = None,
    simulations: int | None = None,
    test: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Benchmark:
    """Write the training, validation and test pairs that `run` uses with the same arguments.

    Args:
        suite: A TOML file, whose main grid gives the defaults of the next arguments.
        out: The directory to write to. An earlier export in it is replaced.
        model: A name, a file reference or a model. The default is `edgewise`.
        nodes: The node count of the simulated graphs. The default is 500.
        simulations: The number of training and validation pairs. The default is 10,000.
        test: The number of test pairs. The default is 1,000.
        seed: The default is 0.
        jobs: The number of threads. The default is all cores.

    Returns:
        The export, as `load_benchmark` opens it.

    Raises:
        InputError: If an argument is invalid, if the suite leaves several models, budgets or
            seeds to choose from, or if another process is writing to `out`.
    """
    overrides = {
        "models": model,
        "nodes": nodes,
        "simulations": simulations,
        "test": test,
        "seeds": None if seed is None else [seed],
    }
    plan = _require_single_plan(expand_main_grid(suite, overrides))
    directory = OutputDirectory(out)
    with limit_threads(jobs), directory.lock():
        directory.check_writable(*layout.list_export_files())
        check_resources([plan])
        _write_export(plan, directory)
    return load_benchmark(directory.path)


def _require_single_plan(plans: list[SimulationPlan]) -> SimulationPlan:
    choices_by_option = {
        "--model": [plan.model_name for plan in plans],
        "--simulations": [str(plan.budget) for plan in plans],
        "--seed": [str(plan.seed) for plan in plans],
    }
    ambiguous_options = [
        f"{option} ({', '.join(dict.fromkeys(choices))})"
        for option, choices in choices_by_option.items()
        if len(set(choices)) > 1
    ]
    if ambiguous_options:
        raise InputError(
            "An export holds one model, budget and seed. "
            f"Choose with {' and '.join(ambiguous_options)}."
        )
    return plans[0]


def _write_export(plan: SimulationPlan, directory: OutputDirectory) -> None:
    pairs, simulate_seconds = plan.get_cache(Stream.TRAINING).load_dataset(plan.budget)
    training, validation = split_train_validation(pairs, plan.validation_fraction)
    test, _ = plan.get_cache(Stream.TEST).load_dataset(plan.test_count)
    datasets: dict[layout.Split, SimulationDataset] = {
        "training": training,
        "validation": validation,
        "test": test,
    }

    # An interrupted export has no manifest, so a mix of old and new arrays cannot be loaded.
    (directory.path / layout.MANIFEST_FILE).unlink(missing_ok=True)
    for split, dataset in datasets.items():
        layout.write_graphs(directory, split, dataset.graphs)
        layout.write_array(directory, layout.PARAMETER_FILES[split], dataset.parameters)
    prior = plan.load_model().prior
    example = test.graphs[:1].load()
    manifest = layout.ExportManifest(
        model=plan.model_name,
        nodes=plan.node_count,
        simulations=plan.budget,
        seed=plan.seed,
        prior=prior.to_dict(),
        parameters=list(prior.names),
        graph_counts={split: len(dataset) for split, dataset in datasets.items()},
        simulate_seconds=simulate_seconds,
        node_columns=list(example.node_columns),
        arc_columns=list(example.arc_columns),
    )
    directory.write_text(layout.MANIFEST_FILE, manifest.model_dump_json(indent=2) + "\n")
