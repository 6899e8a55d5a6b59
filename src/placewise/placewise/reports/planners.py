"""A comparison of planners as a table, and as the paper's Fig. 5."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from placewise.reports.plots import save_plot
from pole_nbv_planner.planning.comparison import LEARNED, ORACLE, Comparison


def comparison_rows(comparison: Comparison) -> list[list[str]]:
    rows = [["planner", "cost", "moves", "metres", "rank", "right %", "wrong %", "cost over Learned", ""]]
    for name in comparison.results:
        cost, rank = (_spread(*comparison.estimate(comparison.of(name, m))) for m in ("cost", "rank"))
        moves, metres = (f"{comparison.of(name, m).mean():.2f}" for m in ("moves", "metres"))
        right, wrong = (f"{100 * comparison.of(name, m).mean():.1f}" for m in ("right", "wrong"))
        excess = "" if name == LEARNED else _spread(*comparison.excess(name, "cost"))
        verdict = "" if name == ORACLE or name.startswith(LEARNED) else comparison.verdict(name)
        rows.append([name, cost, moves, metres, rank, right, wrong, excess, verdict])
    return rows


def save_cost_plot(comparisons: Mapping[str, Comparison], path: Path) -> None:
    """A column for each comparison: distance above and moves below, against the rank of the truth."""
    figure = Figure(figsize=(2.5 + 4.5 * len(comparisons), 7.5), layout="constrained")
    panels = figure.subplots(2, len(comparisons), sharex="col", squeeze=False)
    for column, (title, comparison) in zip(panels.T, comparisons.items(), strict=True):
        for axes, measure, label in zip(
            column, ("metres", "moves"), ("travel distance (m)", "moves"), strict=True
        ):
            for name in comparison.results:
                (x, across), (y, up) = (
                    comparison.estimate(comparison.of(name, m)) for m in ("rank", measure)
                )
                marker = "*" if name == LEARNED else "o"
                axes.errorbar(
                    x, y, up, across, marker, ms=13 if name == LEARNED else 6, elinewidth=0.6, label=name
                )
            axes.set(ylabel=label, ylim=(0, None))
        column[0].set_title(title)
        column[1].set_xlabel("rank of the true location")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    save_plot(panels[0, 0], path)


def _spread(mean: float, half: float) -> str:
    return f"{mean:.2f} ± {half:.2f}"
