"""The page of `ilpbridge homology`."""

from ilpbridge.bio.homology.result import Homology
from ilpbridge.report import homology
from ilpbridge.report.page.plots import roc_plot
from ilpbridge.report.page.render import filled

_MOST_QUERIES, _MOST_HITS = 500, 10


def homology_page(found: Homology) -> str:
    scored = list(found.scored.values())
    return filled(
        "homology",
        found,
        [],
        found=found,
        words=homology,
        shown=list(found.promoted())[:_MOST_QUERIES],
        most_hits=_MOST_HITS,
        roc=scored and roc_plot(scored[0].actual, [each.scores for each in scored]),
    )
