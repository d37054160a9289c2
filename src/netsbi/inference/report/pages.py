"""The reports of `infer` and `compare`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from netsbi.evaluation.predictive import MISFIT_LEVEL, get_statistic_label
from netsbi.inference.cache import load_or_draw
from netsbi.inference.schema import InferenceSummary, VerdictSummary
from netsbi.rendering.html import encode_figure, render_template
from netsbi.rendering.numbers import format_interval, format_significant
from netsbi.rendering.tables import Bold, Table

if TYPE_CHECKING:
    from netsbi.inference.comparison import Comparison
    from netsbi.inference.result import Inference


def render_inference_page(result: Inference) -> str:
    summary = result.content
    figures = load_or_draw(
        lambda: _draw_figures(result),
        result.encode_data_files(),
        summary.model_dump(exclude={"command", "next_step"}),
    )
    return render_template(
        "inference/report/inference",
        summary=summary,
        verdict_class=get_verdict_class(summary),
        predictive=result.diagnostics.predictive,
        estimates=_build_estimates_table(summary),
        checks=build_checks_table(summary),
        figures=figures,
        held_out_count=int(result.diagnostics.rank_histogram[0].sum()),
        misfit_level=MISFIT_LEVEL,
        prior_mass=math.exp(summary.log_prior_mass),
    )


def _draw_figures(result: Inference) -> dict[str, str]:
    # These import matplotlib, which a report with cached figures does not need.
    from netsbi.inference.report.figures import FIGURES
    from netsbi.inference.report.posterior_figures import list_weight_vectors

    kinds = list(FIGURES)
    if len(result.prior.names) < 2:
        kinds.remove("pairs")
    if not list_weight_vectors(result.prior):
        kinds.remove("weights")
    if result.content.attachment is None:
        kinds.remove("attachment")
    return {kind: encode_figure(result.plot(kind)) for kind in kinds}


def render_comparison_page(result: Comparison) -> str:
    from netsbi.inference.report.check_figures import plot_reliability

    summary = result.content
    models = result.format_models()
    confusion_rows = [
        [name, *(f"{fraction:.1%}" for fraction in row.values())]
        for name, row in summary.confusion.items()
    ]
    diagnostics = result.stored_diagnostics
    return render_template(
        "inference/report/comparison",
        summary=summary,
        verdict_class=get_verdict_class(summary),
        caveats=result.caveats,
        first_model=next(iter(summary.models.values())),
        models=Table("Models", list(models.columns), models.to_numpy().tolist()),
        confusion=Table("Confusion", ["true model / chosen", *summary.models], confusion_rows),
        estimates={name: _build_estimates_table(model) for name, model in summary.models.items()},
        checks={name: build_checks_table(model) for name, model in summary.models.items()},
        reliability=diagnostics and encode_figure(plot_reliability(diagnostics.reliability_bins)),
    )


def get_verdict_class(summary: VerdictSummary) -> str:
    if summary.converged is False:
        return "unconverged"
    return "misfit" if summary.verdict.startswith("MISFIT") else "fit"


def _build_estimates_table(summary: InferenceSummary) -> Table:
    priors = {name: text for names, text in summary.prior.items() for name in names.split(",")}
    rows = [
        [
            name,
            format_significant(parameter.median),
            format_interval(parameter.low, parameter.high),
            priors[name],
            f"{parameter.of_prior:.0%}",
            f"{parameter.coverage:.0%}",
        ]
        for name, parameter in summary.parameters.items()
    ]
    header = ["parameter", "median", "95% interval", "prior", "width / prior's width", "coverage"]
    return Table(f"Estimates under {summary.model}", header, rows)


def build_checks_table(summary: InferenceSummary) -> Table:
    rows = [
        [
            get_statistic_label(name),
            format_significant(check.observed),
            format_significant(check.median),
            format_interval(check.low, check.high),
            "inside" if check.inside else Bold(check.direction),
        ]
        for name, check in summary.checks.items()
    ]
    header = ["statistic", "observed", "predicted median", "95% interval", "the network is"]
    return Table(f"Predictive checks of {summary.model}", header, rows)
