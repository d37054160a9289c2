"""The commands `discover` and `contrast`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import netsbi
from netsbi._utils.logging import log_message
from netsbi.cli.network import ChecksOption, format_command_line, print_result
from netsbi.cli.options import JobsOption, OutOption, SeedOption
from netsbi.cli.reading import add_reading_options

if TYPE_CHECKING:
    from netsbi.readers.network import Network


@add_reading_options
def discover(
    networks: list["Network"],
    out: OutOption,
    mechanisms: Annotated[
        list[str] | None,
        Option("--mechanism", help="Add a mechanism: a name or FILE.py:NAME. Repeatable."),
    ] = None,
    simulations: Annotated[
        int | None,
        Option(help="Train for each network with this budget. Default: only if necessary."),
    ] = None,
    seed: SeedOption = 0,
    checks: ChecksOption = None,
    jobs: JobsOption = None,
) -> None:
    """Find which mechanisms grew each network, with no model to choose."""
    for network in networks:
        log_message(str(network))
    result = netsbi.discover(
        *networks,
        mechanisms=mechanisms or (),
        simulations=simulations,
        seed=seed,
        checks=checks,
        out=out,
        jobs=jobs,
        command=format_command_line(),
    )
    print_result(result, out)


def contrast(
    results: Annotated[
        list[Path], Argument(metavar="RESULT_DIR...", help="Outputs of infer or discover.")
    ],
    out: OutOption,
    groups: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV table of two columns: a result's name, and its group."),
    ] = None,
) -> None:
    """Compare stored results, singly or by groups: differences with intervals."""
    print_result(netsbi.contrast(*results, groups=groups, out=out), out)
