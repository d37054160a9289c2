"""The style of all figures.

Each series has a color from Okabe and Ito's palette, a marker and a dash pattern, so that figures
are readable in grayscale and with color blindness. Figures are created without pyplot, and the
style is applied in a context, so a user's matplotlib state is never changed.
"""

import io
import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, NamedTuple, TypedDict

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

BLUE = "#0072B2"
RED = "#D55E00"
GRAY = "#999999"
DOTS_PER_INCH = 150
_COLORS = (BLUE, RED, "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "osD^vPX<>*hpd"
_LINE_STYLES = ("-", "--", "-.", ":")

type AxisSharing = bool | Literal["row", "col"]


class SeriesStyle(TypedDict, total=False):
    """Keyword arguments of `Axes.plot` and `Axes.errorbar`."""

    color: str
    marker: str
    linestyle: str
    fillstyle: str
    markersize: float
    label: str


class Panels(NamedTuple):
    """A figure, and its axes in row-major order."""

    figure: Figure
    axes: list[Axes]


def get_series_style(index: int) -> SeriesStyle:
    """Return the style of series `index`. The first 91 differ in color or marker."""
    return SeriesStyle(
        color=_COLORS[index % len(_COLORS)],
        marker=_MARKERS[index % len(_MARKERS)],
        linestyle=_LINE_STYLES[index % len(_LINE_STYLES)],
        fillstyle="full" if index < len(_MARKERS) else "none",
    )


def _apply_style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(
        {
            "font.size": 9,
            "axes.titlesize": 9,
            "axes.titley": 1,  # The automatic position measures all tick labels on every draw.
            "axes.spines.top": False,
            "axes.spines.right": False,
            "figure.autolayout": False,  # With these two, `set_layout_engine(None)` sets no engine.
            "figure.constrained_layout.use": False,
            "legend.frameon": False,
            "lines.markersize": 4,
            "lines.linewidth": 1.2,
            "pdf.fonttype": 42,  # TrueType. Publishers reject the default, Type 3.
            "text.parse_math": False,  # A user's name with two dollar signs stays text.
        }
    )


@contextmanager
def create_panels(
    count: int,
    columns: int = 4,
    size: tuple[float, float] = (2.3, 1.9),
    *,
    sharex: AxisSharing = False,
    sharey: AxisSharing = False,
) -> Iterator[Panels]:
    """Create a grid of axes. The style applies to what is drawn inside the `with` block.

    Args:
        count: The number of axes, at least 1.
        columns: The maximum number of axes per row.
        size: The approximate width and height of each, in inches.
        sharex: As in `Figure.subplots`.
        sharey: As in `Figure.subplots`.

    Yields:
        The figure and its `count` axes.
    """
    column_count = min(columns, count)
    row_count = math.ceil(count / column_count)
    width, height = size
    with _apply_style():
        figure = Figure((column_count * width, row_count * height + 0.4), layout="constrained")
        grid = figure.subplots(row_count, column_count, sharex=sharex, sharey=sharey, squeeze=False)
        axes = list(grid.flat)
        for unused_axis in axes[count:]:
            unused_axis.remove()
        yield Panels(figure, axes[:count])


def add_legend(figure: Figure) -> None:
    """Add one legend for all axes below them, and extend the figure by its height."""
    handles = {
        label: handle
        for axis in figure.axes
        for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)
    }
    if not handles:
        return
    width, height = figure.get_size_inches()
    entry_width = 0.7 + 0.07 * max(map(len, handles))  # In inches: the handle, then the label.
    column_count = max(int(width / entry_width), 1)
    figure.set_size_inches(width, height + 0.2 * (len(handles) // column_count))
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=column_count)


def draw_diagonal(axis: Axes) -> None:
    """Draw the line y = x, and limit both axes to the unit interval."""
    axis.plot([0, 1], [0, 1], color=GRAY, linewidth=0.8, zorder=0)
    axis.set(xlim=(0, 1.02), ylim=(0, 1.02), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])


def set_log_axis(axis: Axes) -> None:
    """Make the x axis logarithmic, with plain numbers as tick labels. Call it after plotting."""
    axis.set_xscale("log")
    low, high = axis.get_xlim()
    axis.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high < 100 * low else (1,)))
    axis.xaxis.set_major_formatter(
        lambda value, _: f"{value:,g}" if value < 1e6 else f"{value:,.0f}"
    )
    axis.xaxis.set_minor_formatter("")


def render_figure(figure: Figure, file_format: Literal["png", "pdf"]) -> bytes:
    """Return the contents of an image file, and fix the figure's layout.

    The file has no date, so equal figures give equal bytes.
    """
    buffer = io.BytesIO()
    metadata = {"CreationDate": None} if file_format == "pdf" else None
    with _apply_style():
        _fix_layout(figure)
        figure.savefig(buffer, format=file_format, dpi=DOTS_PER_INCH, metadata=metadata)
    return buffer.getvalue()


def _fix_layout(figure: Figure) -> None:
    """Run the layout engine and remove it. With an engine, `savefig` draws the figure twice."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if not axis.get_label_text():  # Positioning even an empty label measures every tick.
                axis.set_label_coords(0.5, 0.5)
    if engine := figure.get_layout_engine():
        figure.set_dpi(DOTS_PER_INCH)
        FigureCanvasAgg(figure)  # Its renderer is reused for all measurements of text.
        engine.execute(figure)
        figure.set_layout_engine(None)
