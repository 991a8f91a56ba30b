"""What makes a clause acceptable, and what makes one better than another."""

import math
from fractions import Fraction
from typing import NamedTuple

from ilpbridge.cover.jit import entry, shared
from ilpbridge.task.settings import SCORES, Settings

(
    COVERAGE,
    COMPRESSION,
    ACCURACY,
    LAPLACE,
    MESTIMATE,
    AUTO_M,
    WRACC,
    ENTROPY,
    GINI,
    PBAYES,
    POSONLY,
    USER,
) = range(len(SCORES))
_PRICELESS = 4096


class Criteria(NamedTuple):
    """Costs are whole numbers in the ratio that the task asks for, so sums are exact."""

    literal_cost: int
    fp_cost: int
    fn_cost: int
    max_body: int
    max_clauses: int
    noise: int
    minpos: int
    minacc_numerator: int
    minacc_denominator: int
    evalfn: int
    n_positives: int
    n_negatives: int
    m: float  # negative for the square root of the clause's coverage
    minscore: float

    def cost(self, size: int, false_positives: int, false_negatives: int) -> int:
        return (
            self.literal_cost * size
            + self.fp_cost * false_positives
            + self.fn_cost * false_negatives
        )

    def exact(self) -> "Criteria":
        """Cover no negative and, before all else, as many positives as can be."""
        return self._replace(
            literal_cost=1, fp_cost=_PRICELESS, fn_cost=_PRICELESS, noise=0, minpos=1
        )

    def thinned(self, per_positive: int, per_negative: int) -> "Criteria":
        """For a sample in which each example stands for so many."""
        right = self.minacc_numerator * per_negative
        wrong = (self.minacc_denominator - self.minacc_numerator) * per_positive
        return self._replace(
            literal_cost=self.literal_cost * min(per_positive, per_negative),
            fp_cost=self.fp_cost * per_negative,
            fn_cost=self.fn_cost * per_positive,
            noise=self.noise // per_negative,
            minpos=-(-self.minpos // per_positive),
            minacc_numerator=right,
            minacc_denominator=right + wrong,
            n_positives=-(-self.n_positives // per_positive),
            n_negatives=-(-self.n_negatives // per_negative),
        )

    def without_noise_limits(self) -> "Criteria":
        return self._replace(noise=self.n_negatives, minacc_numerator=0)


def criteria_from(settings: Settings, n_positives: int, n_negatives: int) -> Criteria:
    costs = (100, round(100 * settings.fp_cost), round(100 * settings.fn_cost))
    unit = math.gcd(*costs)
    minacc = Fraction(settings.minacc).limit_denominator(1000)
    return Criteria(
        literal_cost=costs[0] // unit,
        fp_cost=costs[1] // unit,
        fn_cost=costs[2] // unit,
        max_body=settings.clauselength - 1,
        max_clauses=settings.max_clauses,
        noise=min(settings.noise, n_negatives),
        minpos=max(1, settings.minpos),
        minacc_numerator=minacc.numerator,
        minacc_denominator=minacc.denominator,
        evalfn=SCORES.index(settings.evalfn),
        n_positives=n_positives,
        n_negatives=n_negatives,
        m=-1.0 if settings.m is None or settings.evalfn == "auto_m" else settings.m,
        minscore=settings.minscore,
    )


@shared
def is_acceptable(criteria: Criteria, p: int, n: int) -> bool:
    """Whether covering `p` positives and `n` negatives is within the task's limits."""
    is_accurate = p * criteria.minacc_denominator >= (p + n) * criteria.minacc_numerator
    return (p >= criteria.minpos) & (n <= criteria.noise) & is_accurate


@shared
def saving(criteria: Criteria, p: int, n: int, size: int) -> int:
    """By how much a clause lowers the cost of a theory that covers none of its examples."""
    return criteria.fn_cost * p - criteria.fp_cost * n - criteria.literal_cost * size


@entry
def score(criteria: Criteria, n_positives: int, n_negatives: int, size: int) -> float:
    """The task's `evalfn`. Fewer positives, or more negatives or literals, never raise
    what a clause without negatives would score, which makes that a bound on its refinements.
    """
    evalfn, unit = criteria.evalfn, criteria.literal_cost
    p, n = n_positives * criteria.fn_cost / unit, n_negatives * criteria.fp_cost / unit
    if n_positives == 0:
        return -math.inf
    if evalfn == COMPRESSION:
        return p - n - size + 1
    if evalfn in (COVERAGE, USER):
        return p - n
    if evalfn == POSONLY:
        generality = (n_negatives + 1) / (criteria.n_negatives + 2)
        return math.log(n_positives / generality) - size / n_positives
    all_p, all_n = criteria.n_positives * criteria.fn_cost, criteria.n_negatives * criteria.fp_cost
    prior, accuracy = all_p / (all_p + all_n), p / (p + n)
    if evalfn == ACCURACY:
        return accuracy
    if evalfn == LAPLACE:
        return (p + 1) / (p + n + 2)
    if evalfn == WRACC:
        return (p - prior * (p + n)) * unit / (all_p + all_n)
    if evalfn in (ENTROPY, GINI):
        if n_negatives == 0:
            return 0.0
        impurity = 4 * accuracy * (1 - accuracy)
        if evalfn == ENTROPY:
            impurity = -accuracy * math.log2(accuracy) - (1 - accuracy) * math.log2(1 - accuracy)
        return -impurity if accuracy >= 0.5 else impurity - 2  # pure in negatives is no merit
    m = criteria.m if criteria.m >= 0 else math.sqrt(p + n)
    if evalfn == PBAYES:
        if accuracy == prior:
            return prior
        m = accuracy * (1 - accuracy) / (prior - accuracy) ** 2
    return (p + m * prior) / (p + n + m)
