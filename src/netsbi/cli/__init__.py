"""The `netsbi` command. Each command imports what it needs when it runs, so that help is fast."""

import atexit
import gc
import io
import os
import sys

import typer

from netsbi.cli import benchmark, cache, discovery, network, plugins, simulate
from netsbi.errors import InputError

INVALID_INPUT_EXIT_CODE = 2
_ALLOCATIONS_PER_COLLECTION = 100_000

app = typer.Typer(
    help="Which mechanisms grew this network? Simulation-based Bayesian inference.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("discover")(discovery.discover)
app.command("infer")(network.infer)
app.command("compare")(network.compare)
app.command("contrast")(discovery.contrast)
app.command("describe")(network.describe)
app.command("simulate")(simulate.simulate)
app.command("list")(plugins.list_names)
app.command("run")(benchmark.run)
app.command("export")(benchmark.export)
app.command("score")(benchmark.score)
app.command("report")(benchmark.report)
app.command("check")(plugins.check)
app.command("cache")(cache.cache)


def main() -> None:
    """Run the command in `sys.argv`, and exit with its exit code."""
    # Idle BLAS threads would spin on the cores that netsbi's own threads need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # OpenMP's default spin count is 100 times this, and stalls training on cores that are shared.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # Imports, numba and matplotlib allocate millions of long-lived objects. With the default
    # threshold, and again at exit, the garbage collector would traverse them many times.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except InputError as error:
        print(f"netsbi: {error}", file=sys.stderr)
        sys.exit(INVALID_INPUT_EXIT_CODE)
    except OSError as error:
        print(f"netsbi: {error.filename or 'error'}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(INVALID_INPUT_EXIT_CODE)
