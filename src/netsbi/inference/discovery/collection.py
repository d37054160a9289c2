"""The result of `netsbi discover` for several networks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from netsbi.inference.discovery.result import MECHANISMS_FILE, Discovery
from netsbi.inference.discovery.schema import CollectionSummary
from netsbi.inference.result_base import REPORT_FILE, SUMMARY_FILE, BaseResult
from netsbi.storage.output_directory import format_csv, sanitize_filename

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_FILE = "mechanisms.png"
COLLECTION_FILES = (SUMMARY_FILE, REPORT_FILE, MECHANISMS_FILE, FIGURE_FILE)
_MIN_LISTED_PROBABILITY = 0.5


def create_unique_names(names: Iterable[str]) -> list[str]:
    """Return `names`, with a number after each repeat."""
    unique_names: dict[str, None] = {}
    for name in names:
        candidate = name
        number = 1
        while candidate in unique_names:
            number += 1
            candidate = f"{name}-{number}"
        unique_names[candidate] = None
    return list(unique_names)


def summarize_collection(discoveries: dict[str, Discovery], command: str) -> CollectionSummary:
    fit_count = sum(discovery.fits for discovery in discoveries.values())
    return CollectionSummary(
        fits=fit_count == len(discoveries),
        converged=all(discovery.converged for discovery in discoveries.values()),
        verdict=f"The library's mechanisms reproduce {fit_count} of {len(discoveries)} networks.",
        networks={name: sanitize_filename(name) for name in discoveries},
        command=command,
    )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DiscoveryCollection(BaseResult[CollectionSummary]):
    """Several networks' results. `discoveries` holds each one by the network's name."""

    discoveries: dict[str, Discovery]

    @property
    def mechanisms(self) -> pd.DataFrame:
        """One row per network and mechanism, with the network's verdict, as in mechanisms.csv."""
        tables = [
            discovery.mechanisms.drop(columns="description").assign(
                network=name, fits=discovery.fits, typical=discovery.content.typical
            )
            for name, discovery in self.discoveries.items()
        ]
        table = pd.concat(tables, ignore_index=True)
        return table[["network", *table.columns.drop("network")]]

    def format_networks(self) -> pd.DataFrame:
        """Return one row of text per network, for the terminal and the report."""
        return pd.DataFrame(
            {
                "network": name,
                "fits": _format_verdict(discovery),
                "probable mechanisms (edge share)": _format_probable_mechanisms(discovery),
            }
            for name, discovery in self.discoveries.items()
        )

    def plot(self) -> Figure:
        """Return a matplotlib figure of each network's edge shares."""
        from netsbi.inference.report.discovery_figures import plot_share_matrix

        return plot_share_matrix(self.mechanisms)

    def __repr__(self) -> str:
        return f"{self.headline}\n\n{self.format_networks().to_string(index=False)}"

    def encode_data_files(self) -> dict[str, bytes | str]:
        from netsbi.rendering.style import render_figure

        return {
            MECHANISMS_FILE: format_csv(self.mechanisms, float_format="%.6g"),
            FIGURE_FILE: render_figure(self.plot(), "png"),
        }

    def save(self, out: Path | str) -> None:
        """Write each network's files to its subdirectory of `out`, and then the combined ones."""
        for name, discovery in self.discoveries.items():
            discovery.save(Path(out) / sanitize_filename(name))
        self.save_combined_files(out)

    def save_combined_files(self, out: Path | str) -> None:
        super().save(out)

    def _render_report(self) -> str:
        from netsbi.inference.report.discovery_pages import render_collection_page

        return render_collection_page(self)


def _format_verdict(discovery: Discovery) -> str:
    if not discovery.converged:
        return "not converged"
    if not discovery.fits:
        return "no"
    return "yes" if discovery.content.typical else "yes, atypical"


def _format_probable_mechanisms(discovery: Discovery) -> str:
    return ", ".join(
        f"{name} ({row.edge_share:.2f})"
        for name, row in discovery.content.mechanisms.items()
        if row.probability >= _MIN_LISTED_PROBABILITY
    )
