"""ROC and precision-recall plots, as SVG to put inside a page.

No name from a task is drawn. The legend is part of the page, where any name wraps,
has a font, and is never read as mathtext.
"""

import io
import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from ilpbridge.assess.predict import Predictions
from ilpbridge.stats.metrics import Estimate, one_class

MOST_CLASSES = 24
_MOST_MARKED_POINTS = 25
_INK, _GRID, _CHANCE = "#1c2430", "#e4e7ec", "#7b8494"
_TEXT: dict[str, Any] = {"color": _INK, "family": "DejaVu Sans", "size": 10, "usetex": False}
_GUESSING: dict[str, Any] = {"color": _CHANCE, "linewidth": 1, "dashes": (3, 3), "zorder": 1.8}
_REFERENCE = re.compile(r"(?:^|(?<=url\())#([^)]+)")


class Style(NamedTuple):
    """`dashes` are in line widths. Lines differ in them as well as in colour."""

    colour: str
    dashes: tuple[float, ...]


_STYLES = (
    Style("#0b62a4", ()),
    Style("#c8500a", (4, 1.5)),
    Style("#00805e", (1, 1.2)),
    Style("#a8478a", (5, 1.2, 1, 1.2)),
    Style("#1c2430", (2.2, 2.2)),
    Style("#8f6b00", (8, 2)),
)


class Line(NamedTuple):
    """One class against the rest. `share` is its part of the examples."""

    name: str
    style: Style
    share: float
    measures: dict[str, Estimate | None]


class Pair(NamedTuple):
    lines: list[Line]
    roc: Markup
    precision_recall: Markup


def plots(found: Predictions) -> list[Pair]:
    """A pair for every few classes, the commonest first. Of two classes, only the second.

    A class needs labelled examples both in it and outside it.
    """
    sizes = np.bincount(found.actual[found.actual >= 0], minlength=len(found.classes))
    wanted = [1] if len(sizes) == 2 else np.argsort(-sizes, kind="stable").tolist()
    drawn = [n for n in wanted if 0 < sizes[n] < sizes.sum()][:MOST_CLASSES]
    step = len(_STYLES)
    return [_pair(found, drawn[n : n + step]) for n in range(0, len(drawn), step)]


def _pair(found: Predictions, classes: Sequence[int]) -> Pair:
    roc = _axes("False positive rate", "Recall (true positive rate)")
    precise, known, lines = _axes("Recall", "Precision"), found.actual >= 0, []
    for number, style in zip(classes, _STYLES, strict=False):
        actual, scores = found.actual[known] == number, found.probabilities[known, number]
        false_rate, true_rate, _ = roc_curve(actual, scores)
        precision, recall, _ = precision_recall_curve(actual, scores)
        precision[-1] = precision[-2]  # nothing is predicted there, so it is not a real point
        _draw(roc, false_rate, true_rate, style, "default")
        _draw(precise, recall, precision, style, "steps-post")
        measures = one_class(actual, found.predicted[known] == number, scores)
        lines.append(Line(found.classes[number], style, float(actual.mean()), measures))
    roc.plot([0, 1], [0, 1], **_GUESSING)
    if len(found.classes) == 2:
        precise.plot([0, 1], [lines[0].share] * 2, **_GUESSING)
    return Pair(lines, _svg(roc, f"roc{classes[0]}"), _svg(precise, f"pr{classes[0]}"))


def roc_plot(actual: Any, rankings: Sequence[Any]) -> tuple[Markup, Sequence[Style]]:
    """A line for each way of scoring the same examples, and the lines' styles."""
    axes = _axes("False positive rate", "Recall (true positive rate)")
    for scores, style in zip(rankings, _STYLES, strict=False):
        false_rate, true_rate, _ = roc_curve(actual, scores)
        _draw(axes, false_rate, true_rate, style, "default")
    axes.plot([0, 1], [0, 1], **_GUESSING)
    return _svg(axes, "roc"), _STYLES


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(4, 3.7)).add_axes((0.18, 0.14, 0.78, 0.84))
    ticks = np.linspace(0, 1, 5)
    for axis, label in ((axes.xaxis, across), (axes.yaxis, up)):
        axis.set_ticks(ticks, [f"{tick:.0%}" for tick in ticks], **_TEXT)
        axis.set_label_text(label, **_TEXT)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), frame_on=False, axisbelow=True)
    axes.tick_params(length=0)
    axes.grid(color=_GRID, linewidth=0.8, linestyle="-")
    return axes


def _draw(axes: Axes, x: Any, y: Any, style: Style, steps: str) -> None:
    axes.plot(
        x,
        y,
        color=style.colour,
        linestyle=(0, style.dashes) if style.dashes else "-",
        linewidth=2,
        drawstyle=steps,
        marker="o" if len(x) <= _MOST_MARKED_POINTS else "",
        markersize=4,
        markevery=slice(0, -1) if steps != "default" else None,
    )


def _svg(axes: Axes, name: str) -> Markup:
    """With nothing that reaches outside it, and with ids that are its own and never vary."""
    file = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(file, format="svg", transparent=True)
    root = ElementTree.fromstring(file.getvalue())
    root.attrib = {"viewBox": root.attrib["viewBox"], "aria-hidden": "true"}
    for parent in list(root.iter()):
        parent[:] = [each for each in parent if _local(each.tag) not in ("metadata", "style")]
    named = (each.attrib["id"] for each in root.iter() if "id" in each.attrib)
    ids = {old: f"{name}-{number}" for number, old in enumerate(named)}
    for element in root.iter():
        element.tag, element.tail = _local(element.tag), None
        element.text = (element.text or "").strip()
        element.attrib = {
            _local(key): ids[value]
            if key == "id"
            else _REFERENCE.sub(lambda old: f"#{ids.get(old[1], old[1])}", " ".join(value.split()))
            for key, value in element.items()
        }
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _local(name: str) -> str:
    return name.rpartition("}")[2]
