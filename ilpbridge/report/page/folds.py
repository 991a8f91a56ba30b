"""The page for the protein-fold study."""

from ilpbridge.bio.folds.result import FoldStudy
from ilpbridge.report import folds
from ilpbridge.report.page.render import filled
from ilpbridge.report.tables import records
from ilpbridge.report.words import vote_counts


def folds_page(study: FoldStudy) -> str:
    return filled(
        "folds",
        study,
        [],
        study=study,
        rows=records(study.columns()),
        verdicts=study.classified.verdicts[: folds.MOST_DOMAINS],
        n_stopped=folds.count_stopped(study),
        title_of=folds.title,
        vote_counts=vote_counts,
        SHARES=folds.SHARES,
    )
