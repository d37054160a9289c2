"""The result of `netsbi infer`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import Field, JsonValue

from netsbi.errors import InputError, require_between
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.sequence import Graphs
from netsbi.inference.array_model import ArrayModel
from netsbi.inference.attachment import AttachmentSample
from netsbi.inference.model_check import PredictiveSample
from netsbi.inference.result_base import DIAGNOSTICS_FILE, BaseResult
from netsbi.inference.schema import InferenceSummary
from netsbi.plugins.fitting import MAX_SIMULATIONS
from netsbi.priors.prior import Prior
from netsbi.protocols import Simulator
from netsbi.readers.network import Network
from netsbi.simulators.sampling import Stream, create_rng
from netsbi.storage.output_directory import format_csv
from netsbi.storage.records import encode_record

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from xarray import DataTree

POSTERIOR_FILE = "posterior.csv"


class InferenceDiagnostics(ArrayModel):
    """The schema of diagnostics.npz: what the plots and `Inference.simulate` need.

    Attributes:
        network_header: The output of `Network.to_header`.
        network_node_count: The network's node count.
        network_edges: Its edges, shape (edges, 2).
        network_node_columns: Its attributes, as `CsrGraphBatch.node_columns`.
        network_arc_columns: Its directions and times, as `CsrGraphBatch.arc_columns`.
        attachment: The attachment curves, unless the result predates them.
        rank_histogram: The ranks of held-out true values, shape (parameters, bins).
        predictive: The statistics of the predictive check.
        parameter_labels: A readable label per parameter name.
        model_spec: The observed model's description, or None if it needs a user's code.
        observe: The `observe` option of the run.
        simulated_node_count: The node count that the simulator was given.
    """

    network_header: dict[str, JsonValue]
    network_node_count: int
    network_edges: np.ndarray
    network_node_columns: dict[str, np.ndarray] = Field(default_factory=dict)
    network_arc_columns: dict[str, np.ndarray] = Field(default_factory=dict)
    attachment: AttachmentSample | None = None
    rank_histogram: np.ndarray
    predictive: PredictiveSample
    parameter_labels: dict[str, str]
    model_spec: dict[str, JsonValue] | None
    observe: dict[str, JsonValue]
    simulated_node_count: int

    def restore_network(self) -> Network:
        batch = replace(
            CsrGraphBatch.from_edges(self.network_node_count, self.network_edges),
            node_columns=self.network_node_columns,
            arc_columns=self.network_arc_columns,
        )
        return Network.from_header(self.network_header, batch)


def sample_prior_table(prior: Prior) -> pd.DataFrame:
    """Return 20,000 fixed draws from `prior`, one column per parameter."""
    return pd.DataFrame(prior.sample(20_000, np.random.default_rng(0)), columns=list(prior.names))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Inference(BaseResult[InferenceSummary]):
    """One model's posterior and verdict. `print` shows the finding, and a notebook the report.

    Attributes:
        stored_draws: The draws, or None if a loaded result did not save them. Use `draws`.
        stored_diagnostics: Likewise. Use `diagnostics`.
        create_simulator: Returns the simulator of the model, observed as the network was.
    """

    stored_draws: pd.DataFrame | None
    stored_diagnostics: InferenceDiagnostics | None
    create_simulator: Callable[[], Simulator]

    @property
    def model(self) -> str:
        """The model's name."""
        return self.content.model

    @cached_property
    def prior(self) -> Prior:
        return Prior(self.content.prior)

    @cached_property
    def prior_draws(self) -> pd.DataFrame:
        return sample_prior_table(self.prior)

    @property
    def draws(self) -> pd.DataFrame:
        """The posterior draws: one row per draw, and one column per parameter."""
        return _require_saved(self.stored_draws, POSTERIOR_FILE).copy()

    @property
    def diagnostics(self) -> InferenceDiagnostics:
        return _require_saved(self.stored_diagnostics, DIAGNOSTICS_FILE)

    @cached_property
    def network(self) -> Network:
        return self.diagnostics.restore_network()

    @property
    def summary(self) -> pd.DataFrame:
        """One row per parameter.

        `low` and `high` bound the 95% interval, `of_prior` is its width as a fraction of the
        prior's, and `coverage` is how often such intervals covered held-out simulations.
        """
        rows = {name: dict(row) for name, row in self.content.parameters.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("parameter")

    @property
    def checks(self) -> pd.DataFrame:
        """One row per checked statistic: its observed value and its 95% predictive interval."""
        rows = {name: dict(row) for name, row in self.content.checks.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("statistic")

    def simulate(self, count: int, seed: int = 0) -> Graphs:
        """Simulate posterior predictive graphs, observed in the same way as the network.

        Unlike the graphs of the predictive check, these are not selected by their size.

        Args:
            count: The number of graphs.
            seed: The same seed gives the same graphs.

        Returns:
            The graphs. Iterating over them gives networkx graphs.

        Raises:
            InputError: The result was loaded without its model, which needs a user's code.
        """
        require_between("count", count, 1, MAX_SIMULATIONS)
        rng = create_rng(seed, Stream.PREDICTIVE_GRAPHS)
        draws = self.draws.to_numpy()
        return self.create_simulator()(rng.choice(draws, count, replace=count > len(draws)), rng)

    def plot(self, kind: str = "posterior") -> Figure:
        """Return a matplotlib figure.

        Args:
            kind: `network`, `posterior`, `pairs`, `weights`, `attachment`, `checks`,
                `distributions` or `coverage`.

        Raises:
            InputError: `kind` is unknown, or a loaded result lacks the data for it.
        """
        from netsbi.inference.report.figures import plot_result

        return plot_result(self, kind)

    def to_arviz(self) -> DataTree:
        """Return the posterior and prior draws as ArviZ's groups, each with one chain."""
        try:
            import arviz
        except ModuleNotFoundError as error:
            raise InputError("to_arviz needs ArviZ. Install netsbi's extra `arviz`.") from error
        groups = {"posterior": self.draws, "prior": self.prior_draws[: len(self.draws)]}
        return arviz.from_dict(
            {
                group: {name: table[name].to_numpy()[None] for name in table}
                for group, table in groups.items()
            }
        )

    def __repr__(self) -> str:
        table = self.summary[["median", "low", "high"]].rename_axis(None)
        numbers = table.to_string(header=["median", "2.5%", "97.5%"], float_format="{:.3f}".format)
        failures = [f"  {failure}" for failure in self.content.failures]
        failures += [self.content.next_step] if self.content.next_step else []
        return "\n".join(
            [self.headline, *failures, "", numbers, "", *self.content.findings]
        ).strip()

    def encode_data_files(self) -> dict[str, bytes | str]:
        contents: dict[str, bytes | str] = {}
        if self.stored_draws is not None:
            contents[POSTERIOR_FILE] = format_csv(self.stored_draws)
        if self.stored_diagnostics is not None:
            record = self.stored_diagnostics.to_record()
            contents[DIAGNOSTICS_FILE] = encode_record(record, compress=True)
        return contents

    def _render_report(self) -> str:
        from netsbi.inference.report.pages import render_inference_page

        return render_inference_page(self)


def _require_saved[Value](value: Value | None, file_name: str) -> Value:
    if value is None:
        raise InputError(f"This result was saved without {file_name}. Repeat the run to create it.")
    return value
