"""The commands for one observed network: `describe`, `infer` and `compare`."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import netsbi
from netsbi._utils.logging import log_message
from netsbi.cli.options import (
    MODEL_HELP,
    DeviceOption,
    JobsOption,
    ObserveOption,
    OutOption,
    PriorsOption,
    SeedOption,
    parse_assignments,
    parse_observation,
)
from netsbi.cli.reading import add_reading_options

if TYPE_CHECKING:
    from netsbi.readers.network import Network

SimulationsOption = Annotated[
    int | None,
    Option(help="The budget per model, over all rounds. Default: by the network's size."),
]
ChecksOption = Annotated[
    list[str] | None,
    Option(
        "--check",
        metavar="FILE.py:FUNCTION",
        help="Add a check statistic: a function from a networkx graph to a number. Repeatable.",
    ),
]


@add_reading_options
def describe(
    network: "Network", as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False
) -> None:
    """Print what was read, and what was merged or dropped to make a simple graph."""
    print(json.dumps(network.describe(), indent=2) if as_json else network)


@add_reading_options
def infer(
    network: "Network",
    out: OutOption,
    model: Annotated[str, Option(help=MODEL_HELP)] = "edgewise",
    method: Annotated[str, Option(help="A name or FILE.py:CLASS.")] = "motif-flow",
    simulations: SimulationsOption = None,
    rounds: Annotated[
        int | None,
        Option(help="The number of rounds. 1 simulates from the prior alone. Default: as needed."),
    ] = None,
    seed: SeedOption = 0,
    priors: PriorsOption = None,
    observe: ObserveOption = None,
    checks: ChecksOption = None,
    jobs: JobsOption = None,
    device: DeviceOption = None,
) -> None:
    """Infer how a network grew, and whether the model fits it."""
    log_message(str(network))
    result = netsbi.infer(
        network,
        model,
        method,
        simulations=simulations,
        rounds=rounds,
        seed=seed,
        priors=parse_assignments(priors, "--prior"),
        observe=parse_observation(observe),
        checks=checks,
        out=out,
        jobs=jobs,
        device=device,
        command=format_command_line(),
    )
    print_result(result, out)


@add_reading_options
def compare(
    network: "Network",
    models: Annotated[list[str], Option("--model", help=f"{MODEL_HELP} Give two or more.")],
    out: OutOption,
    simulations: SimulationsOption = None,
    seed: SeedOption = 0,
    observe: ObserveOption = None,
    checks: ChecksOption = None,
    jobs: JobsOption = None,
    device: DeviceOption = None,
) -> None:
    """Estimate the posterior probability of each of several models for a network."""
    log_message(str(network))
    result = netsbi.compare(
        network,
        models,
        simulations=simulations,
        seed=seed,
        observe=parse_observation(observe),
        checks=checks,
        out=out,
        jobs=jobs,
        device=device,
        command=format_command_line(),
    )
    print_result(result, out)


def format_command_line() -> str:
    return shlex.join(["netsbi", *sys.argv[1:]])


def print_result(result: object, output_directory: Path) -> None:
    print(f"{result}\n\nReport: {output_directory / 'report.html'}")
