"""The result of `netsbi contrast`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from netsbi.inference.result_base import REPORT_FILE, SUMMARY_FILE, BaseResult
from netsbi.inference.schema import VerdictSummary
from netsbi.rendering.numbers import format_interval, format_significant
from netsbi.storage.output_directory import format_csv
from netsbi.storage.records import FORMAT_VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DIFFERENCES_FILE = "differences.csv"
CONTRAST_FILES = (SUMMARY_FILE, REPORT_FILE, DIFFERENCES_FILE)


class ContrastSummary(VerdictSummary):
    """summary.json. `groups` has the results of each side, which is one result without groups."""

    model: str
    groups: dict[str, list[str]]
    misfits: list[str]
    format: int = FORMAT_VERSION


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Contrast(BaseResult[ContrastSummary]):
    """Differences between results, or between groups of them.

    Attributes:
        differences: One row per pair of sides and quantity. `difference` is the posterior mean of
            `second` minus `first`, and `low` and `high` bound its 95% interval for these networks.
            Between groups of two or more, `population_low` and `population_high` also allow for
            the variation between networks.
        draws: Each side's posterior draws of the quantities.
    """

    differences: pd.DataFrame
    draws: dict[str, pd.DataFrame]

    @property
    def clear_differences(self) -> pd.DataFrame:
        """The rows of `differences` whose interval excludes 0."""
        return self.differences.query("low > 0 or high < 0")

    def plot(self) -> Figure:
        """Return a matplotlib figure of the sides' overlaid posteriors."""
        from netsbi.inference.report.contrast_page import plot_overlaid_posteriors

        return plot_overlaid_posteriors(self.draws)

    def __repr__(self) -> str:
        rows = format_differences(self.clear_differences)
        if rows.empty:
            return self.headline
        return f"{self.headline}\n\n{rows.to_string(index=False)}"

    def encode_data_files(self) -> dict[str, bytes | str]:
        return {DIFFERENCES_FILE: format_csv(self.differences, float_format="%.6g")}

    def _render_report(self) -> str:
        from netsbi.inference.report.contrast_page import render_contrast_page

        return render_contrast_page(self)


def format_differences(differences: pd.DataFrame) -> pd.DataFrame:
    """Return rows of `Contrast.differences` as text, for the terminal and the report."""
    rows = []
    for row in differences.to_dict("records"):
        text = {
            "quantity": row["quantity"],
            "contrast": f"{row['second']} − {row['first']}",
            "difference": format_significant(row["difference"]),
            "95% interval": format_interval(row["low"], row["high"]),
        }
        if pd.notna(row.get("population_low")):
            interval = format_interval(row["population_low"], row["population_high"])
            text["for the populations"] = interval
        rows.append(text)
    return pd.DataFrame(rows).fillna("")
