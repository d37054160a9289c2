"""The result of `netsbi compare`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netsbi.inference.array_model import ArrayModel
from netsbi.inference.findings import describe_latent_homophily
from netsbi.inference.result import Inference
from netsbi.inference.result_base import DIAGNOSTICS_FILE, BaseResult
from netsbi.inference.schema import ComparisonSummary, InferenceSummary
from netsbi.rendering.numbers import format_p_value
from netsbi.storage.output_directory import format_csv, sanitize_filename
from netsbi.storage.records import encode_record

MODELS_FILE = "models.csv"


class ComparisonDiagnostics(ArrayModel):
    """The schema of a comparison's diagnostics.npz: the bins of `compute_reliability`."""

    reliability_bins: np.ndarray


def get_model_directory_name(model_name: str) -> str:
    """Return the subdirectory of a comparison that holds one model's draws and diagnostics."""
    return f"models/{sanitize_filename(model_name)}"


def format_probability(probability: float, error: float) -> str:
    """Format a model's probability with its Monte Carlo standard error, to two decimals."""
    if np.isnan(error):  # The earliest results have none.
        return f"{probability:.2f}"
    if error < 0.005 and not 0.005 <= probability < 0.995:
        return "< 0.01" if probability < 0.5 else "> 0.99"
    return f"{probability:.2f} ± {max(error, 0.01):.2f}"


def _format_verdict(summary: InferenceSummary) -> dict[str, str]:
    if summary.converged is False:
        return {"fits": "not converged", "p-value": ""}
    return {
        "fits": "yes" if summary.fits else "no",
        "p-value": format_p_value(summary.p_value, symbol=False),
    }


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(BaseResult[ComparisonSummary]):
    """The posterior probabilities of several models.

    Attributes:
        inferences: Each model's posterior and verdict, by its name.
        stored_diagnostics: None if a loaded result did not save them.
    """

    inferences: dict[str, Inference]
    stored_diagnostics: ComparisonDiagnostics | None

    @property
    def models(self) -> pd.DataFrame:
        """One row per model, as in models.csv.

        `probability` assumes that the models are equally probable a priori, and
        `probability_error` is its Monte Carlo standard error.
        """
        return pd.DataFrame(
            {
                "model": name,
                "probability": self.content.probabilities[name],
                "fits": summary.fits,
                "p_value": summary.p_value,
                "probability_error": self.content.probability_errors.get(name, np.nan),
                "converged": summary.converged,
            }
            for name, summary in self.content.models.items()
        )

    @property
    def confusion(self) -> pd.DataFrame:
        """For held-out simulations of each row's model, how often each column's is chosen."""
        return pd.DataFrame.from_dict(self.content.confusion, orient="index")

    @property
    def caveats(self) -> list[str]:
        """Sentences on what the models' names could be mistaken for."""
        summaries = self.content.models.values()
        return describe_latent_homophily({name for item in summaries for name in item.parameters})

    def format_models(self) -> pd.DataFrame:
        """Return `models` as text, for the terminal and the report."""
        return pd.DataFrame(
            {
                "model": row["model"],
                "probability": format_probability(row["probability"], row["probability_error"]),
                **_format_verdict(self.content.models[row["model"]]),
            }
            for row in self.models.to_dict("records")
        )

    def __repr__(self) -> str:
        failures = [
            f"{name}, {failure}"
            for name, summary in self.content.models.items()
            for failure in summary.failures[:3]
        ]
        table = self.format_models().to_string(index=False)
        return "\n".join([self.headline, "", table, "", *failures, *self.caveats]).strip()

    def encode_data_files(self) -> dict[str, bytes | str]:
        contents: dict[str, bytes | str] = {MODELS_FILE: format_csv(self.models)}
        if self.stored_diagnostics is not None:
            contents[DIAGNOSTICS_FILE] = encode_record(self.stored_diagnostics.to_record())
        for name, inference in self.inferences.items():
            for file_name, content in inference.encode_data_files().items():
                contents[f"{get_model_directory_name(name)}/{file_name}"] = content
        return contents

    def _render_report(self) -> str:
        from netsbi.inference.report.pages import render_comparison_page

        return render_comparison_page(self)
