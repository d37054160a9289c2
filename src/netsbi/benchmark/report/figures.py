"""Figures that compare methods on simulated graphs.

Each function takes a `ResultSet` with at least one task, and returns None if there is no data.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netsbi.benchmark.report.labels import OVERVIEW_METHODS, assign_method_styles
from netsbi.benchmark.report.leaderboard import rank_methods
from netsbi.benchmark.report.method_results import MethodResults
from netsbi.benchmark.report.result_set import ResultsByMethod, ResultSet, TaskKey
from netsbi.evaluation import calibration
from netsbi.rendering.style import (
    GRAY,
    SeriesStyle,
    add_legend,
    create_panels,
    set_log_axis,
)

EPE_LABEL = "EPE (nats)"
_UNTRAINED_METHODS = ("prior", "known")

type Styles = Mapping[str, SeriesStyle]
type BudgetCurves = dict[str, dict[int, MethodResults]]  # By method, then by budget.


def plot_overview(results: ResultSet) -> Figure | None:
    """Plot EPE against budget and against time, for `OVERVIEW_METHODS` on the first model."""
    task = results.find_main_task(results.models[0])
    curves = _collect_budget_curves(results, task.model, task.nodes, min_budget_count=1)
    curves = {method: curves[method] for method in OVERVIEW_METHODS if method in curves}
    if sum(len(curve) > 1 for curve in curves.values()) < 2:
        return None
    styles = assign_method_styles(results)
    with create_panels(2, size=(3.9, 3.1), sharey=True) as (figure, [budget_axis, time_axis]):
        _draw_budget_curves(budget_axis, curves, styles)
        budget_axis.set_title(f"{task.model}, {task.nodes:,} nodes")
        _draw_times(time_axis, task, results.tasks[task], curves, styles)
        time_axis.set_ylabel("")
        add_legend(figure)
    return figure


def plot_epe_by_time(results: ResultSet) -> Figure | None:
    """Plot EPE against total time, with one panel per model."""
    tasks = [results.find_main_task(model) for model in results.models]
    tasks = [task for task in tasks if _get_comparable_times(results.tasks[task])]
    if not tasks:
        return None
    styles = assign_method_styles(results)
    with create_panels(len(tasks), 3, _get_panel_size(len(tasks))) as (figure, axes):
        for axis, task in zip(axes, tasks, strict=True):
            _draw_times(axis, task, results.tasks[task], results.tasks[task], styles)
        add_legend(figure)
    return figure


def plot_epe_by_budget(results: ResultSet) -> Figure | None:
    """Plot EPE against budget, with one panel per model and graph size."""
    curves_by_title = {}
    for model, nodes in dict.fromkeys((task.model, task.nodes) for task in results.tasks):
        if curves := _collect_budget_curves(results, model, nodes):
            curves_by_title[f"{model}, {nodes:,} nodes"] = curves
    if not curves_by_title:
        return None
    styles = assign_method_styles(results)
    panel_count = len(curves_by_title)
    with create_panels(panel_count, 3, _get_panel_size(panel_count)) as (figure, axes):
        for axis, (title, curves) in zip(axes, curves_by_title.items(), strict=True):
            _draw_budget_curves(axis, curves, styles)
            axis.set_title(title)
        add_legend(figure)
    return figure


def plot_learning_curves(results: ResultSet) -> Figure | None:
    """Plot validation EPE per epoch, at each model's largest budget that has learning curves."""
    tasks_by_model = {
        task.model: task
        for task in sorted(results.tasks, key=lambda task: task.simulations)
        if any(fits.details.get("validation_losses") for fits in results.tasks[task].values())
    }
    if not tasks_by_model:
        return None
    styles = assign_method_styles(results)
    panel_count = len(tasks_by_model)
    with create_panels(panel_count, 3, _get_panel_size(panel_count)) as (figure, axes):
        for axis, task in zip(axes, tasks_by_model.values(), strict=True):
            for method, method_results in results.tasks[task].items():
                for losses in method_results.details.get("validation_losses", []):
                    epochs = np.arange(1, len(losses) + 1)
                    marker_step = max(len(losses) // 5, 1)
                    epes = np.array(losses, dtype=float)
                    axis.plot(epochs, epes, markevery=marker_step, **styles[method])
            title = f"{task.model}, {task.nodes:,} nodes\n{task.simulations:,} simulations"
            axis.set(title=title, xlabel="epoch", ylabel="validation EPE (nats)")
            axis.locator_params("x", integer=True, nbins=5)
        add_legend(figure)
    return figure


def plot_coverage(results: ResultSet) -> Figure:
    """Plot coverage minus level per model: marginal in the first row, and joint in the second."""
    styles = assign_method_styles(results)
    model_count = len(results.models)
    levels = calibration.COVERAGE_LEVELS
    size = (max(2.1, 3.7 / model_count), 2.6)
    with create_panels(2 * model_count, max(model_count, 2), size, sharey=True) as (figure, axes):
        for index, model in enumerate(results.models):
            task = results.find_main_task(model)
            marginal_axis = axes[index]
            joint_axis = axes[model_count + index]
            for method, method_results in results.tasks[task].items():
                marginal = calibration.compute_coverage(method_results.sum_arrays("ranks"))
                joint = calibration.compute_joint_coverage(method_results.sum_arrays("joint_ranks"))
                for axis, curve in ((marginal_axis, marginal.mean(axis=0)), (joint_axis, joint)):
                    axis.plot(levels, curve - levels, markevery=3, **styles[method])
            marginal_axis.set_title(f"{model}\n{task.simulations:,} simulations")
            joint_axis.set_title("joint")
            for axis in (marginal_axis, joint_axis):
                axis.axhline(0, color=GRAY, linewidth=0.8, zorder=0)
                axis.set(xlabel="level", xlim=(0, 1), xticks=[0, 0.5, 1])
        figure.supylabel("coverage − level", fontsize="medium")
        add_legend(figure)
    return figure


def plot_rank_histograms(results: ResultSet) -> Figure:
    """Plot the ranks of all parameters of the first model, with one panel per method."""
    task = results.find_main_task(results.models[0])
    by_method = results.tasks[task]
    styles = assign_method_styles(results)
    size = (max(1.9, 5.5 / len(by_method)), 1.3)
    with create_panels(len(by_method), 5, size) as (figure, axes):
        for axis, method_results in zip(axes, rank_methods(by_method), strict=True):
            method = method_results.method
            counts = method_results.sum_arrays("ranks").sum(axis=0)
            bin_edges = np.linspace(0, 1, len(counts) + 1)
            color = styles[method]["color"]
            axis.stairs(counts / counts.mean(), bin_edges, fill=True, color=color, alpha=0.6)
            axis.axhline(1, color=GRAY)
            axis.set(title=method, xticks=[0, 1], yticks=[0, 1])
        figure.supxlabel(f"normalized rank ({task})", fontsize="medium")
        figure.supylabel("density", fontsize="medium")
    return figure


def _get_panel_size(panel_count: int) -> tuple[float, float]:
    return (3.1, 2.9) if panel_count > 1 else (7, 4)


def _collect_budget_curves(
    results: ResultSet, model: str, nodes: int, min_budget_count: int = 2
) -> BudgetCurves:
    """Return the methods that have at least so many budgets for `model` at size `nodes`."""
    curves: BudgetCurves = defaultdict(dict)
    for task in sorted(results.tasks):
        if (task.model, task.nodes) == (model, nodes):
            for method, method_results in results.tasks[task].items():
                curves[method][task.simulations] = method_results
    curves.pop("prior", None)  # Its EPE would compress the axis.
    return {method: curve for method, curve in curves.items() if len(curve) >= min_budget_count}


def _draw_budget_curves(axis: Axes, curves: BudgetCurves, styles: Styles) -> None:
    for method, curve in curves.items():
        epes, errors = np.transpose([method_results.epe for method_results in curve.values()])
        axis.errorbar(list(curve), epes, errors, **styles[method])
    axis.set(xlabel="simulations", ylabel=EPE_LABEL)
    set_log_axis(axis)


def _get_comparable_times(by_method: ResultsByMethod) -> dict[str, float]:
    """Return the total seconds per timed method. GPU times are omitted if there are CPU times."""
    seconds_by_method = {}
    for method, method_results in by_method.items():
        seconds = (
            method_results.compute_mean("simulate_seconds")
            + method_results.compute_mean("fit_seconds")
            + method_results.compute_mean("infer_seconds")
        )
        if method not in _UNTRAINED_METHODS and not math.isnan(seconds):
            seconds_by_method[method] = seconds
    cpu_methods = [method for method in seconds_by_method if not by_method[method].uses_gpu]
    return {method: seconds_by_method[method] for method in cpu_methods or seconds_by_method}


def _draw_times(
    axis: Axes, task: TaskKey, by_method: ResultsByMethod, methods: Collection[str], styles: Styles
) -> None:
    for method, seconds in _get_comparable_times(by_method).items():
        if method in methods:
            epe = by_method[method].epe
            style = styles[method] | {"linestyle": "none", "markersize": 6}
            axis.errorbar(seconds, epe.value, epe.standard_error, **style)
    title = f"{task.model}, {task.simulations:,} simulations"
    axis.set(title=title, xlabel="total time (s)", ylabel=EPE_LABEL)
    if axis.has_data():
        set_log_axis(axis)
