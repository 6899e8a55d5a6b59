"""The confusion matrix and the domain weights of a room model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from placewise.reports.plots import save_plot
from wbn_place_categorizer.scoring import Judgements

MOST_NAMED = 30


def save_room_plot(judged: Judgements, model_domains: Sequence[str], path: Path) -> None:
    figure = Figure(figsize=(14, 6.5), layout="constrained")
    panels = figure.subfigures(1, 2, squeeze=False)[0]
    _draw_confusion(matrix := panels[0].add_subplot(), judged)
    rows = panels[1].subplots(len(model_domains), sharex=True, squeeze=False)[:, 0]
    sources = judged.data.sources
    for axes, weights, name in zip(rows, judged.domain_weights.T, model_domains, strict=True):
        for source in np.unique(sources):
            own = weights[sources == source]
            shares = np.full(len(own), 100 / len(own))
            axes.hist(own, 25, (0, 1), weights=shares, alpha=0.6, label=f" {judged.data.domains[source]}")
        axes.set(xlabel=f"weight of {name}", ylabel="% of pictures")
    rows[0].set_title("Domain weights")
    rows[0].legend(frameon=False)
    save_plot(matrix, path)


def _draw_confusion(axes: Axes, judged: Judgements) -> None:
    counts, classes = judged.confusion(), judged.data.classes
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="predicted", ylabel="true", title=f"Mean class accuracy {100 * judged.accuracy():.1f}")
    if len(classes) <= MOST_NAMED:
        axes.set_xticks(range(len(classes)), classes, rotation=45, ha="right")
        axes.set_yticks(range(len(classes)), classes)
        for row, column in np.argwhere(counts).tolist():
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
