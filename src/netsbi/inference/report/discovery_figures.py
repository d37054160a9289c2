"""Figures of the mechanisms' probabilities and edge shares."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netsbi.errors import make_unknown_name_error
from netsbi.inference.report.figures import FIGURES
from netsbi.rendering.style import BLUE, create_panels

if TYPE_CHECKING:
    from netsbi.inference.discovery.result import Discovery

# The other figures of an inference would show some 40 parameters, most of them without an effect.
_INFERENCE_FIGURES = ("network", "attachment", "checks", "distributions")
_MAX_LABEL_LENGTH = 40
_MAX_ROW_HEIGHT = 0.2  # In inches.
_MAX_MATRIX_HEIGHT = 100


def plot_discovery(result: Discovery, kind: str) -> Figure:
    if kind in _INFERENCE_FIGURES:
        return FIGURES[kind](result)
    if kind != "mechanisms":
        raise make_unknown_name_error("plot", kind, ["mechanisms", *_INFERENCE_FIGURES])
    return plot_mechanisms(result.mechanisms)


def plot_mechanisms(mechanisms: pd.DataFrame) -> Figure:
    """Plot each mechanism's probability beside its edge share."""
    rows = np.arange(len(mechanisms))
    size = (3.8, _MAX_ROW_HEIGHT * len(rows))
    with create_panels(2, size=size, sharey=True) as (figure, [probability_axis, share_axis]):
        probability_axis.barh(rows, mechanisms["probability"], color=BLUE, height=0.6)
        probability_axis.set_yticks(rows, mechanisms["mechanism"])
        probability_axis.set(
            xlabel="probability of at least 5% of the edges", xlim=(0, 1), ylim=(len(rows), -1)
        )
        share_axis.hlines(rows, mechanisms["low"], mechanisms["high"], color=BLUE)
        share_axis.plot(mechanisms["edge_share"], rows, "o", color=BLUE)
        share_axis.set(xlabel="share of the edges (mean and 95% interval)", xlim=(-0.02, 1.02))
    return figure


def plot_share_matrix(table: pd.DataFrame) -> Figure:
    """Plot the edge shares of `DiscoveryCollection.mechanisms`, with one row per network."""
    shares = table.pivot_table("edge_share", "network", "mechanism", fill_value=0, sort=False)
    shares = shares[shares.mean().sort_values(ascending=False).index]
    fits = table.groupby("network")["fits"].all()
    labels = [
        f"{name[:_MAX_LABEL_LENGTH]}{'' if fits[name] else ' (no fit)'}" for name in shares.index
    ]
    height = min(1.3 + _MAX_ROW_HEIGHT * len(shares), _MAX_MATRIX_HEIGHT)
    with create_panels(1, size=(8, height)) as (figure, [axis]):
        image = axis.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axis.set_yticks(range(len(labels)), labels)
        axis.set_xticks(range(shares.shape[1]), shares.columns, rotation=60, ha="left")
        axis.xaxis.tick_top()
        figure.colorbar(image, label="edge share", shrink=min(2.5 / height, 1))
    return figure
