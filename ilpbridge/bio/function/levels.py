"""One level's rules, tested on the held-out genes and applied to the unassigned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ilpbridge.assess.result import RuleResult
from ilpbridge.bio.function.result import Level, Prediction, Rule, Score, Tested
from ilpbridge.bio.function.task import Roles
from ilpbridge.bio.ontology import Annotation
from ilpbridge.learn.ensembles.verdicts import NONE, Jury, KeptRule
from ilpbridge.stats.splits import Numbers

TRANSFER = 0.001  # the E-value up to which the baseline trusts the best hit


@dataclass(frozen=True, slots=True)
class Examiner:
    """`lent` has a row for each class of each gene's best hit: `query`, `evalue` and `column`."""

    genes: pd.Index
    classes: Annotation
    roles: Roles
    clusters: Numbers
    lent: pd.DataFrame
    min_accuracy: float

    def level(self, number: int, jury: Jury, clauses: Sequence[RuleResult]) -> Level:
        test, columns = self.roles.test, np.flatnonzero(self.classes.levels == number)
        members, said = self.classes.members[:, columns], jury.verdicts(self.min_accuracy)
        rules = [
            self._rule(f"L{number}-{place}", kept, clause, members[:, kept.column])
            for place, (kept, clause) in enumerate(zip(jury.rules, clauses, strict=True), 1)
        ]
        predictions = [
            Prediction(
                self.genes[gene],
                number,
                self.classes.hierarchy.names[columns[said.columns[gene]]],
                self.classes.titles[columns[said.columns[gene]]],
                float(said.chances[gene]),
                int(said.n_agreeing[gene]),
                rules[said.rules[gene]],
            )
            for gene in self.roles.unassigned.tolist()
            if said.columns[gene] != NONE
        ]
        tested = Tested.of(number, said.columns[test], said.n_agreeing[test], members[test])
        return Level(
            tested,
            Score.of(jury.verdicts(0).columns[test], members[test]),
            Score.of(self._transferred(columns, jury.priors)[test], members[test]),
            float(said.chances[test].sum()) / max(1, tested.score.predicted),
            rules,
            predictions,
        )

    def _rule(self, name: str, kept: KeptRule, clause: RuleResult, is_in: np.ndarray) -> Rule:
        tested = np.intersect1d(kept.cases, self.roles.test)
        right = tested[is_in[tested]]
        clusters = np.unique(self.clusters[right])
        return Rule(
            name,
            clause,
            Score(len(right), len(tested), len(self.roles.test)),
            spans=len(clusters) > 1,
            reaches=not np.isin(clusters, self.clusters[self.roles.train]).all(),
            n_unassigned=len(np.intersect1d(kept.cases, self.roles.unassigned)),
        )

    def _transferred(self, columns: Numbers, priors: np.ndarray) -> Numbers:
        """Of the best hit's classes, the one with the highest prior, as for rules."""
        lent = self.lent[(self.lent["evalue"] <= TRANSFER) & self.lent["column"].isin(columns)]
        lent = lent.assign(place=np.searchsorted(columns, lent["column"]))
        best = lent.iloc[np.argsort(-priors[lent["place"]], kind="stable")].drop_duplicates("query")
        found = np.full(len(self.genes), NONE)
        found[self.genes.get_indexer(pd.Index(best["query"]))] = best["place"]
        return found
