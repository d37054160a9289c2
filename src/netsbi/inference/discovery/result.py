"""The result of `netsbi discover` for one network."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from netsbi.inference.discovery.schema import DiscoveryDetails, DiscoverySummary
from netsbi.inference.discovery.shares import SharePosterior
from netsbi.inference.result import POSTERIOR_FILE, Inference
from netsbi.inference.result_base import COMMON_FILES
from netsbi.storage.output_directory import format_csv
from netsbi.storage.records import encode_record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MECHANISMS_FILE = "mechanisms.csv"
MODEL_FILE = "model.toml"
DETAILS_FILE = "discovery.npz"
DISCOVERY_FILES = (*COMMON_FILES, POSTERIOR_FILE, MECHANISMS_FILE, MODEL_FILE, DETAILS_FILE)
_MIN_PRINTED_PROBABILITY = 0.1


def format_probability(probability: float) -> str:
    """Format with two decimals, and never as a certainty."""
    if 0.005 <= probability < 0.995:
        return f"{probability:.2f}"
    return "< 0.01" if probability < 0.5 else "> 0.99"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Discovery(Inference):
    """An `Inference` under the library model, with each mechanism's probability and edge share.

    `draws` has the parameters of the library's mixture, in which a mechanism that is off has the
    rate or the weight 0. `prior` is over the library's own parameters, which those follow from.
    """

    content: DiscoverySummary
    details: DiscoveryDetails

    @classmethod
    def from_inference(
        cls, inference: Inference, content: DiscoverySummary, details: DiscoveryDetails
    ) -> Discovery:
        return cls(
            content=content,
            details=details,
            stored_report=inference.stored_report,
            stored_draws=inference.stored_draws,
            stored_diagnostics=inference.stored_diagnostics,
            create_simulator=inference.create_simulator,
        )

    @property
    def mechanisms(self) -> pd.DataFrame:
        """One row per mechanism, as in mechanisms.csv.

        `probability` is that it made at least 5% of the edges. `edge_share` is the posterior mean
        of its share, and `low` and `high` bound the 95% interval.
        """
        rows = self.content.mechanisms
        return pd.DataFrame({"mechanism": name, **dict(row)} for name, row in rows.items())

    @cached_property
    def prior_draws(self) -> pd.DataFrame:
        return pd.DataFrame(self.details.prior_draws, columns=list(self.content.parameters))

    def sample_edge_shares(self, count: int, seed: int = 0) -> pd.DataFrame:
        """Return `count` draws of each mechanism's edge share. The columns are independent."""
        posterior = SharePosterior(self.details.share_masses, self.details.share_edges)
        levels = np.random.default_rng(seed).random((count, len(self.content.mechanisms)))
        return pd.DataFrame(posterior.compute_quantiles(levels), columns=[*self.content.mechanisms])

    def plot(self, kind: str = "mechanisms") -> Figure:
        """Return a matplotlib figure.

        Args:
            kind: `mechanisms`, `network`, `attachment`, `checks` or `distributions`.

        Raises:
            InputError: `kind` is unknown.
        """
        from netsbi.inference.report.discovery_figures import plot_discovery

        return plot_discovery(self, kind)

    def __repr__(self) -> str:
        rows = self.mechanisms.drop(columns="description")
        is_printed = (rows["probability"] >= _MIN_PRINTED_PROBABILITY) | (rows.index == 0)
        table = rows[is_printed].to_string(
            index=False,
            header=["mechanism", "probability", "edge share", "2.5%", "97.5%"],
            formatters={"probability": format_probability},
            float_format="{:.2f}".format,
        )
        failures = [f"  {failure}" for failure in self.content.failures]
        return "\n".join([self.headline, *failures, "", table, "", *self.content.findings])

    def encode_data_files(self) -> dict[str, bytes | str]:
        return super().encode_data_files() | {
            MECHANISMS_FILE: format_csv(self.mechanisms, float_format="%.6g"),
            MODEL_FILE: self.details.model_file,
            DETAILS_FILE: encode_record(self.details.to_record(), compress=True),
        }

    def _render_report(self) -> str:
        from netsbi.inference.report.discovery_pages import render_discovery_page

        return render_discovery_page(self)
