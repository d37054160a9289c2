"""The figures of a result, by the names that `Inference.plot` takes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from netsbi.errors import make_unknown_name_error
from netsbi.inference.report.attachment_figure import plot_attachment
from netsbi.inference.report.check_figures import plot_checks, plot_coverage, plot_distributions
from netsbi.inference.report.network_figure import plot_network
from netsbi.inference.report.posterior_figures import plot_pairs, plot_posterior, plot_weights

if TYPE_CHECKING:
    from netsbi.inference.result import Inference

FIGURES: dict[str, Callable[[Inference], Figure]] = {
    "network": lambda result: plot_network(result.network.batch),
    "posterior": plot_posterior,
    "pairs": plot_pairs,
    "weights": plot_weights,
    "attachment": lambda result: plot_attachment(result.diagnostics.attachment),
    "checks": plot_checks,
    "distributions": plot_distributions,
    "coverage": plot_coverage,
}


def plot_result(result: Inference, kind: str) -> Figure:
    if kind not in FIGURES:
        raise make_unknown_name_error("plot", kind, FIGURES)
    return FIGURES[kind](result)
