"""The figure of the attachment curve."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from netsbi.errors import InputError
from netsbi.inference.attachment import AttachmentSample
from netsbi.rendering.style import BLUE, GRAY, RED, add_legend, create_panels, set_log_axis

_MIN_GAINS = 5  # A rate that rests on fewer gains is not drawn.
_MIN_RATE = 0.02  # The lower limit of a band, on the logarithmic axis.


def plot_attachment(sample: AttachmentSample | None) -> Figure:
    """Plot the rate of gaining an edge against degree, as predicted and, with times, as observed.

    Raises:
        InputError: The result has no curve.
    """
    summary = sample.summarize() if sample else None
    if sample is None or summary is None:
        raise InputError(
            "This result has no attachment curve. Either its model gives its edges no attribute "
            "`time`, or it was saved by an earlier netsbi."
        )
    rates, gains = sample.split_curves(sample.predicted)
    lower_degrees = 2.0 ** np.arange(rates.shape[1])
    degrees = np.sqrt(lower_degrees * (2 * lower_degrees - 1))
    is_drawn = np.median(gains, axis=0) >= _MIN_GAINS
    is_drawn[gains.sum(axis=0).argmax()] = True
    # A graph in which no node reached a degree has no rate there.
    known_rates = np.where(np.isnan(rates).all(axis=0), 1, rates)[:, is_drawn]
    low, median, high = np.nanquantile(known_rates, [0.025, 0.5, 0.975], axis=0).clip(_MIN_RATE)
    with create_panels(1, size=(5.5, 3.2)) as (figure, [axis]):
        axis.axhline(1, color=GRAY, linewidth=0.8, zorder=0)
        axis.fill_between(degrees[is_drawn], low, high, color=BLUE, alpha=0.2, linewidth=0)
        label = f"posterior, with its 95% band: exponent {summary.exponent:.2f}"
        axis.plot(degrees[is_drawn], median, "s-", color=BLUE, markersize=3, label=label)
        for rate, gain in zip(*sample.split_curves(sample.observed), strict=True):
            is_drawn = gain >= _MIN_GAINS
            factors = np.exp(2 / np.sqrt(gain[is_drawn]))
            errors = rate[is_drawn] * np.array([1 - 1 / factors, factors - 1])
            label = f"observed, ± 2 SE: exponent {summary.observed:.2f}"
            axis.errorbar(
                degrees[is_drawn], rate[is_drawn], errors, fmt="o", color=RED, label=label
            )
        axis.set(
            xlabel="degree", ylabel="rate of gaining an edge\n(average node = 1)", yscale="log"
        )
        axis.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.yaxis.set_major_formatter("{x:g}")  # The style does not parse math text.
        axis.yaxis.set_minor_formatter("")
        set_log_axis(axis)
        add_legend(figure)
    return figure
