"""Regenerate the measured tables of the docs from the stored files in reports/.

Usage: python benchmarks/update_docs.py

In each of `PAGES`, the text between a line `<!-- generated: NAME -->` and the next line
`<!-- end generated -->` is replaced with the result of `BLOCK_BUILDERS[NAME]()`. A test fails if
that would change a page.
"""

import re
import textwrap
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from netsbi.benchmark.papers.claims import summarize_claims
from netsbi.benchmark.report.leaderboard import build_leaderboards
from netsbi.benchmark.report.publish import Report
from netsbi.rendering.numbers import format_number, format_significant
from netsbi.rendering.tables import Table
from netsbi.storage.records import read_record

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "reports/atlas/README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK_PATTERN = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end generated -->)", re.DOTALL)
MIN_MEASURABLE_MIB = 350  # See studies/commands.py.
# The label and the budget of each setting of studies/interval_coverage.py.
COVERAGE_SETTINGS = {
    "largest_component": ("largest component", "5,000"),
    "largest_component_default": ("largest component", "default"),
    "poisson_tail": ("tail of the prior", "3,000 to 5,000"),
    "edge_list": ("edge list", "5,000"),
}


def read_study(name: str) -> pd.DataFrame:
    return pd.read_csv(ROOT / "reports" / "studies" / f"{name}.csv")


def format_study(study: pd.DataFrame, header: list[str], rows: list[list[str]]) -> str:
    """Return a Markdown table, followed by the hardware and Python version in `study`."""
    python_versions = study["versions"].str.partition(";")[0].str.capitalize()
    environments = (study["hardware"] + " with " + python_versions).unique()
    note = f"Measured on {' and '.join(environments)}."
    return Table("", header, rows, note).to_markdown(title=False)


@cache
def load_report() -> Report:
    return Report(ROOT / "reports")


def build_leaderboard() -> str:
    return build_leaderboards(load_report().results)[500, 50_000].to_markdown(title=False)


def build_claim_counts() -> str:
    return summarize_claims(load_report().claims) + "\n"


def build_sfhh_output() -> str:
    path = ROOT / "reports" / "standard" / "networks" / "sfhh_edgewise_motif-flow.npz"
    summary = read_record(path).header["summary"]
    lines = [summary["verdict"], *summary["failures"], *summary["findings"][:2]]
    wrapped = [textwrap.fill(line, 96, subsequent_indent="  ") for line in lines]
    return "\n".join(["```text", *wrapped, "```\n"])


def build_discover_output() -> str:
    """Return the verdict, the first mechanisms and the first finding of the atlas's example."""
    text = (ROOT / "reports" / "atlas" / "karnataka.txt").read_text(encoding="utf-8")
    verdict, table, findings = text.split("\n\n")
    lines = [textwrap.fill(verdict, 96), "", *table.splitlines()[:4], "", findings.splitlines()[0]]
    return "\n".join(["```text", *lines, "```\n"])


def build_peer_table(study_name: str) -> str:
    study = read_study(study_name)
    rows = [
        [
            row.work,
            row.peer,
            str(row.threads),
            format_significant(row.netsbi_rate),
            format_significant(row.ratio) + "×",
        ]
        for row in study.itertuples()
    ]
    return format_study(study, ["work", "peer", "threads", "netsbi's rate", "speedup"], rows)


def build_command_table() -> str:
    study = read_study("commands")
    rows = [
        [
            row.command,
            format_number(row.seconds, 1 if row.seconds < 10 else 0),
            format_number(row.peak_mib, 0)
            if row.peak_mib > MIN_MEASURABLE_MIB
            else f"under {MIN_MEASURABLE_MIB}",
        ]
        for row in study.itertuples()
    ]
    return format_study(study, ["command", "seconds", "peak MiB"], rows)


def build_scaling_table() -> str:
    study = read_study("scaling")
    columns = ["nodes", "simulate", "structural_features", "summaries", "summary_pool"]
    rows = [[format_number(value, 0) for value in row] for row in study[columns].to_numpy()]
    return format_study(study, columns, rows)


def build_coverage_table() -> str:
    studies = [read_study(f"coverage_{name}") for name in COVERAGE_SETTINGS]
    rows = []
    for (setting, budget), study in zip(COVERAGE_SETTINGS.values(), studies, strict=True):
        converged = study[study["converged"]]
        rows.append(
            [
                setting,
                budget,
                str(len(study)),
                str(len(converged)),
                f"{converged['covered'].sum() / converged['intervals'].sum():.1%}",
                f"{converged['first_rate_covered'].sum()} of {len(converged)}",
                str(study["misfit"].sum()),
            ]
        )
    header = ["setting", "simulations", "graphs", "converged", "coverage", "growth rate covered"]
    return format_study(pd.concat(studies), [*header, "misfits"], rows)


def build_verdict_table() -> str:
    study = read_study("verdicts")
    rows = [
        [
            str(model),
            str(len(runs)),
            str(runs["converged"].sum()),
            str(runs["fits"].sum()),
            str(runs["outside"].notna().sum()),
        ]
        for model, runs in study.groupby("model")
    ]
    header = ["model", "networks", "converged", "fit", "fit, but fail the independent check"]
    return format_study(study, header, rows)


def build_missed_edge_table() -> str:
    study = read_study("missed_edges")
    others = study.loc[:, "evolution_rate":"evolution_ra_pa"]
    rows = [
        [row.rate, f"{row.growth_rate:.1%}", f"{low:.0%} to {high:.0%}"]
        for row, low, high in zip(
            study.itertuples(), others.min(axis=1), others.max(axis=1), strict=True
        )
    ]
    return format_study(study, ["the rate is", "growth_rate", "the other seven parameters"], rows)


def read_atlas() -> pd.DataFrame:
    """Return the atlas, with a column of verdicts for each model of the study of verdicts."""
    verdicts = read_study("verdicts").pivot(index="network", columns="model", values="fits")
    return read_study("atlas").join(verdicts, on="network")


def build_atlas_summary() -> str:
    atlas = read_atlas()
    compared = atlas.dropna(subset="social")
    counts = [f"`{model}` fits {compared[model].sum()}" for model in ("social", "edgewise")]
    text = (
        f"The library fits {atlas['fits'].sum()} of {len(atlas)} real networks. Of the "
        f"{len(compared)} with up to 600 nodes, it fits {compared['fits'].sum()}, "
        f"{' and '.join(counts)}."
    )
    return textwrap.fill(text, 104) + "\n"


def build_atlas_table() -> str:
    atlas = read_atlas()
    shares = pd.read_csv(ROOT / "reports" / "atlas" / "mechanisms.csv").query("probability >= 0.5")
    shares["text"] = shares["mechanism"] + shares["edge_share"].map(" {:.2f}".format)
    mechanisms = shares.groupby("network")["text"].agg(", ".join)
    labels = {True: "fits", False: "misfit"}
    rows = [
        [
            row.network,
            f"{row.nodes:,}",
            labels.get(row.edgewise, "not run"),
            labels.get(row.social, "not run"),
            labels[row.fits] + ("" if row.typical else ", atypical"),
            mechanisms.get(row.network, ""),
        ]
        for row in atlas.itertuples()
    ]
    header = [
        "network",
        "nodes",
        "edgewise",
        "social",
        "library",
        "probable mechanisms, edge share",
    ]
    rechecked = atlas[atlas["rechecked"]]
    text = (
        f"Of the {len(rechecked)} fits with up to 600 nodes, {rechecked['outside'].notna().sum()} "
        "fail the independent check. The median width of mean degree's 95% predictive interval, "
        f"with no selection by size, is {atlas['mean_degree_width'].median():.2f} of the observed "
        f"value. A small mixture that fits was found for {atlas['smallest_model_fits'].sum()}."
    )
    return f"{format_study(atlas, header, rows)}\n{textwrap.fill(text, 104)}\n"


def build_library_calibration_table() -> str:
    study = read_study("library_calibration")
    rows = [
        [
            row.nodes,
            f"{row.graphs:,}",
            f"{row.atypical:.1%}",
            f"{row.calibration_error:.3f}",
            f"{row.coverage:.1%}",
            f"{row.randomized_coverage:.1%}",
            f"{row.auc:.3f}",
        ]
        for row in study.itertuples()
    ]
    header = ["nodes", "graphs", "atypical", "calibration error", "coverage", "with ties broken"]
    return format_study(study, [*header, "mean AUC"], rows)


def build_library_auc_list() -> str:
    aucs = read_study("library_calibration").filter(like="auc_").iloc[-1]
    items = [
        f"`{str(name).removeprefix('auc_')}` {auc:.2f}"
        for name, auc in aucs.sort_values(ascending=False).items()
    ]
    return textwrap.fill(f"At 500 nodes, the AUCs are: {', '.join(items)}.", 104) + "\n"


def build_column_accuracy_table() -> str:
    study = read_study("column_accuracy")
    rows = [
        [
            *str(row.trial).split(": "),
            str(row.nodes),
            f"{format_number(row.epe, 2)} ± {row.epe_se:.2f}",
            f"{row.coverage_error:.3f}",
        ]
        for row in study.itertuples()
    ]
    return format_study(study, ["model", "columns used", "nodes", "EPE", "coverage error"], rows)


def build_column_network_table() -> str:
    study = read_study("column_networks")
    names = ["reciprocity", "homophily:office", "transitive", "cyclic"]
    is_shuffle = study["trial"].str.startswith("shuffle")
    rows = []
    for label, runs in study.groupby(study["trial"].mask(is_shuffle, "lazega, office shuffled")):
        ranges = [runs[name].dropna().agg(["min", "max"]).dropna().unique() for name in names]
        rows.append(
            [
                str(label),
                f"{runs['simulations'].max():,}",
                f"{runs['fits'].sum()} of {len(runs)}",
                *(" to ".join(f"{value:.3f}" for value in values) for values in ranges),
            ]
        )
    return format_study(study, ["network", "simulations", "fit", *names], rows)


def build_attachment_estimator_table() -> str:
    study = read_study("attachment_estimators")
    rows = [
        [
            row.history,
            f"{row.likelihood:.2f} ± {row.likelihood_sd:.2f}",
            f"{row.regression:.2f}" + f" ± {row.regression_sd:.2f}" * pd.notna(row.regression_sd),
        ]
        for row in study.itertuples()
    ]
    return format_study(study, ["history", "maximum likelihood", "regression"], rows)


def build_history_table(statistic: str) -> str:
    """Show one statistic of each network's real history beside its two predictions."""
    study = read_study("snapshot_history")
    study[["network", "source"]] = study["trial"].str.split(": ", expand=True)
    rows = []
    for network, runs in study.groupby("network"):
        cells = dict.fromkeys(["snapshot", "dates"], "not run")
        for run in runs.to_dict("records"):
            observed, median, low, high = (
                run[f"{statistic}_{key}"] for key in ("observed", "median", "low", "high")
            )
            interval = " to ".join(format_number(bound, 2) for bound in (low, high))
            marks = " ✗" * (not low <= observed <= high) + " (misfit)" * (not run["fits"])
            cells[run["source"]] = f"{format_number(median, 2)} ({interval}){marks}"
        rows.append([str(network), format_number(observed, 2), *cells.values()])
    header = ["network", "real", "from the snapshot", "with the dates"]
    sentences = []
    for source, label in zip(("snapshot", "dates"), header[2:], strict=True):
        runs = study[study["source"] == source].filter(like=f"{statistic}_")
        observed, median, low, high = runs.to_numpy().T
        sentences.append(
            f"{label.capitalize()}, {np.sum((low <= observed) & (observed <= high))} of "
            f"{len(runs)} intervals cover the real value, their median width is "
            f"{np.median(high - low):.2f}, and the median absolute error is "
            f"{np.median(np.abs(median - observed)):.2f}."
        )
    return f"{format_study(study, header, rows)}\n{textwrap.fill(' '.join(sentences), 104)}\n"


def build_column_timing_table() -> str:
    study = read_study("column_timing").sort_values("trial")
    rows = [
        [row.trial, f"{row.simulations:,}", f"{row.cpu_seconds:.0f}"] for row in study.itertuples()
    ]
    return format_study(study, ["command and form of time", "simulations", "seconds"], rows)


def build_plain_table(study_name: str) -> str:
    """Show each measured column of a study as it is stored."""
    study = read_study(study_name)
    table = study.drop(columns=["commit", "versions", "hardware"]).fillna("")
    table = table.map(lambda cell: ("yes" if cell else "no") if isinstance(cell, bool) else cell)
    rows = [
        [cell if isinstance(cell, str) else format_significant(cell) for cell in row]
        for row in table.to_numpy()
    ]
    header = [name.replace("_", " ").replace("ece", "ECE") for name in table.columns]
    return format_study(study, header, rows)


BLOCK_BUILDERS: dict[str, Callable[[], str]] = {
    "leaderboard": build_leaderboard,
    "claim_counts": build_claim_counts,
    "discover_output": build_discover_output,
    "sfhh_output": build_sfhh_output,
    "peers": partial(build_peer_table, "peers"),
    "training": partial(build_peer_table, "training"),
    "commands": build_command_table,
    "scaling": build_scaling_table,
    "interval_coverage": build_coverage_table,
    "verdicts": build_verdict_table,
    "missed_edges": build_missed_edge_table,
    "atlas": build_atlas_summary,
    "atlas_networks": build_atlas_table,
    "library_calibration": build_library_calibration_table,
    "library_auc": build_library_auc_list,
    "library_generators": partial(build_plain_table, "library_generators"),
    "library_households": partial(build_plain_table, "library_households"),
    "column_accuracy": build_column_accuracy_table,
    "column_networks": build_column_network_table,
    "column_timing": build_column_timing_table,
    "attachment_estimators": build_attachment_estimator_table,
    "history_exponent": partial(build_history_table, "exponent"),
    "history_older": partial(build_history_table, "older"),
    "tails": partial(build_plain_table, "tails"),
    "model_evidence": partial(build_plain_table, "model_evidence"),
    "model_choice": partial(build_plain_table, "model_choice"),
}


def regenerate_blocks(page_text: str) -> str:
    """Return `page_text` with its generated blocks rebuilt. Raises KeyError for an unknown name."""
    return BLOCK_PATTERN.sub(
        lambda match: f"{match[1]}\n{BLOCK_BUILDERS[match[2]]()}\n{match[3]}", page_text
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(regenerate_blocks(page.read_text(encoding="utf-8")), encoding="utf-8")
