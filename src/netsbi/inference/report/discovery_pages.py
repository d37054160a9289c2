"""The reports of `discover`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from netsbi.inference.discovery.conclusions import CAUSALITY_CAVEAT
from netsbi.inference.discovery.result import format_probability
from netsbi.inference.report.pages import build_checks_table, get_verdict_class
from netsbi.rendering.html import encode_figure, render_template
from netsbi.rendering.tables import Bold, Table

if TYPE_CHECKING:
    from netsbi.inference.discovery.collection import DiscoveryCollection
    from netsbi.inference.discovery.result import Discovery

_MIN_BOLD_PROBABILITY = 0.9


def render_discovery_page(result: Discovery) -> str:
    summary = result.content
    kinds = ["mechanisms", "network", "distributions"]
    if summary.attachment:
        kinds.append("attachment")
    rows = [
        [
            Bold(name) if summary.fits and row.probability >= _MIN_BOLD_PROBABILITY else name,
            format_probability(row.probability),
            f"{row.edge_share:.2f} ({row.low:.2f} to {row.high:.2f})",
            row.description,
        ]
        for name, row in summary.mechanisms.items()
    ]
    return render_template(
        "inference/report/discovery",
        summary=summary,
        verdict_class=get_verdict_class(summary),
        mechanisms=Table("Mechanisms", ["mechanism", "probability", "edge share", "event"], rows),
        model_file=result.details.model_file,
        predictive=result.diagnostics.predictive,
        checks=build_checks_table(summary),
        figures={kind: encode_figure(result.plot(kind)) for kind in kinds},
    )


def render_collection_page(result: DiscoveryCollection) -> str:
    networks = result.format_networks()
    return render_template(
        "inference/report/collection",
        summary=result.content,
        networks=Table("Networks", list(networks.columns), networks.to_numpy().tolist()),
        figure=encode_figure(result.plot()),
        caveat=CAUSALITY_CAVEAT,
    )
