"""Self-contained HTML pages. Templates escape every value that they show."""

from __future__ import annotations

import base64
import html
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from netsbi.rendering.numbers import format_p_value
from netsbi.rendering.tables import Bold

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENVIRONMENT = Environment(
    loader=PackageLoader("netsbi", "."), autoescape=True, undefined=StrictUndefined
)
_ENVIRONMENT.tests["bold"] = lambda cell: isinstance(cell, Bold)
_ENVIRONMENT.filters["p_value"] = format_p_value


def encode_png(png: bytes) -> str:
    """Return the contents of a PNG file as a data URL, for the `src` of an image."""
    return "data:image/png;base64," + base64.b64encode(png).decode()


def encode_figure(figure: Figure) -> str:
    """Return `figure` as a data URL, for the `src` of an image."""
    # A page whose images are cached does not import matplotlib.
    from netsbi.rendering.style import render_figure

    return encode_png(render_figure(figure, "png"))


def render_template(template: str, **variables: object) -> str:
    """Render a Jinja template of the package.

    Args:
        template: Its path in the package without `.html.jinja`: `benchmark/report/benchmark`.
        **variables: The template's variables.

    Raises:
        jinja2.UndefinedError: If the template reads a variable that is not given.
    """
    return _ENVIRONMENT.get_template(f"{template}.html.jinja").render(**variables)


def wrap_in_iframe(page: str) -> str:
    """Return `page` in a sandboxed iframe, so that its styles do not apply to a notebook."""
    style = "width: 100%; height: 50em; border: 0"
    return f'<iframe sandbox srcdoc="{html.escape(page)}" style="{style}"></iframe>'
