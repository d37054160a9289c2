"""Figures of the predictive check and of calibration."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from netsbi.evaluation.calibration import COVERAGE_LEVELS, compute_coverage
from netsbi.evaluation.predictive import get_statistic_label
from netsbi.inference.report.posterior_figures import get_parameter_label
from netsbi.rendering.style import (
    GRAY,
    RED,
    add_legend,
    create_panels,
    draw_diagonal,
    get_series_style,
)

if TYPE_CHECKING:
    from netsbi.inference.result import Inference

# The labels of the x and y axes.
_DISTRIBUTION_LABELS = {
    "degree": ("degree", "nodes"),
    "shared_partners": ("shared partners", "edges"),
    "distance": ("distance", "pairs of nodes"),
    "in_degree": ("in-degree", "nodes"),
    "out_degree": ("out-degree", "nodes"),
}


def plot_checks(result: Inference) -> Figure:
    """Plot each observed statistic on the histogram of its predictions, unless all are equal."""
    predicted = result.diagnostics.predictive.predicted
    checks = result.checks
    varies = np.ptp(np.vstack([predicted, checks["observed"]]), axis=0) > 0
    columns = np.flatnonzero(varies).tolist() or [0]
    with create_panels(len(columns), max(4, len(columns) // 8), size=(2.3, 1.4)) as (figure, axes):
        for axis, column in zip(axes, columns, strict=True):
            check = checks.iloc[column]
            values = predicted[:, column]
            bin_count = min(25, max(int(np.ptp(values)) + 1, len(np.unique(values))))
            counts, edges = np.histogram(values, bin_count)
            axis.stairs(counts, edges, fill=True, color=GRAY, label="predicted by the model")
            axis.axvline(check["observed"], color=RED, linewidth=2, label="observed")
            label = get_statistic_label(checks.index[column])
            axis.set(title=label if check["inside"] else f"{label} (outside)", yticks=[])
            axis.locator_params("x", nbins=3)
        add_legend(figure)
    return figure


def plot_distributions(result: Inference) -> Figure:
    """Plot the degree, shared-partner and distance distributions with their predictive bands."""
    bands = result.diagnostics.predictive.bands
    with create_panels(len(bands), columns=3, size=(3.1, 2.5)) as (figure, axes):
        for axis, (name, band) in zip(axes, bands.items(), strict=True):
            values = np.arange(len(band.observed))
            axis.fill_between(
                values,
                band.low,
                band.high,
                step="mid",
                color=GRAY,
                alpha=0.5,
                linewidth=0,
                label="95% predictive band",
            )
            axis.step(
                values,
                band.median,
                where="mid",
                color="black",
                linewidth=0.8,
                label="predictive median",
            )
            axis.plot(values, band.observed, "o", color=RED, markersize=2.5, label="observed")
            x_label, y_label = _DISTRIBUTION_LABELS[name]
            axis.set_yscale("symlog", linthresh=1, linscale=0.4)
            axis.yaxis.set_major_formatter("{x:,.0f}")  # The style does not parse math text.
            axis.set(xlabel=f"{x_label} (last bin: or more)", ylabel=y_label, ylim=(-0.2, None))
            axis.locator_params("x", integer=True)
        add_legend(figure)
    return figure


def plot_coverage(result: Inference) -> Figure:
    """Plot each parameter's coverage on held-out simulations against the interval's level."""
    curves = compute_coverage(result.diagnostics.rank_histogram)
    with create_panels(1, size=(6.5, 3)) as (figure, [axis]):
        draw_diagonal(axis)
        for index, (name, curve) in enumerate(zip(result.prior.names, curves, strict=True)):
            style = get_series_style(index)
            style["label"] = get_parameter_label(result, name)
            axis.plot(COVERAGE_LEVELS, curve, markevery=3, **style)
        axis.set(xlabel="level of the interval", ylabel="coverage", aspect="equal")
        figure.legend(loc="outside right center")
    return figure


def plot_reliability(bins: np.ndarray) -> Figure:
    """Plot a classifier's accuracy against its stated probability, from `compute_reliability`."""
    stated, accuracy, counts = bins
    errors = 2 * np.sqrt(stated * (1 - stated) / counts)
    with create_panels(1, size=(3.4, 2.9)) as (figure, [axis]):
        draw_diagonal(axis)
        axis.errorbar(stated, accuracy, errors, **get_series_style(0))
        axis.set(xlabel="stated probability", ylabel="accuracy (± 2 SE)", aspect="equal")
    return figure
