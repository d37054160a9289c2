"""The report of `contrast`, and its figure."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netsbi.inference.contrast.result import Contrast, format_differences
from netsbi.rendering.html import encode_figure, render_template
from netsbi.rendering.style import add_legend, create_panels, get_series_style
from netsbi.rendering.tables import Table

_MAX_OVERLAID_COUNT = 14
_MAX_TABLE_ROWS = 500


def plot_overlaid_posteriors(draws: Mapping[str, pd.DataFrame]) -> Figure:
    """Plot each quantity's posterior for the first sides, each scaled to a peak of 1."""
    sides = dict(list(draws.items())[:_MAX_OVERLAID_COUNT])
    pooled = pd.concat(sides.values())
    with create_panels(pooled.shape[1], size=(2.3, 1.5)) as (figure, axes):
        for axis, quantity in zip(axes, pooled, strict=True):
            limits = tuple(pooled[quantity].quantile([0.001, 0.999]))
            for index, (name, table) in enumerate(sides.items()):
                counts, edges = np.histogram(table[quantity], bins=40, range=limits)
                style = get_series_style(index)
                axis.stairs(
                    counts / counts.max(initial=1),
                    edges,
                    color=style["color"],
                    linestyle=style["linestyle"],
                    linewidth=1.2,
                    label=f" {name}",  # matplotlib omits a label that starts with an underscore.
                )
            axis.set(title=quantity, yticks=[])
        add_legend(figure)
    return figure


def _build_table(title: str, differences: pd.DataFrame) -> Table:
    rows = format_differences(differences[:_MAX_TABLE_ROWS])
    note = "differences.csv has the other rows." if len(differences) > len(rows) else ""
    return Table(title, list(rows.columns), rows.to_numpy().tolist(), note)


def render_contrast_page(result: Contrast) -> str:
    return render_template(
        "inference/report/contrast",
        summary=result.content,
        clear_differences=_build_table("Clear differences", result.clear_differences),
        differences=_build_table("All differences", result.differences),
        figure=encode_figure(result.plot()),
        overlaid_count=_MAX_OVERLAID_COUNT,
    )
