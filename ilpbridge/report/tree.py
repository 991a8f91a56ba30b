"""A tree in words: each test, and what each leaf predicts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rich.text import Text

from ilpbridge.assess.result import Branch, Result, RuleResult
from ilpbridge.stats.confusion import Confusion


class Leaf(NamedTuple):
    answer: str
    evidence: str


def leaf(result: Result, rule: RuleResult) -> Leaf:
    if not isinstance(result.train, Confusion) or not rule.vote:
        return Leaf(rule.strength, f"{rule.positives:,} example{'s' * (rule.positives != 1)}")
    chance = max(rule.vote.outputs)
    name = result.train.classes[rule.vote.outputs.index(chance)]
    total = rule.positives + rule.negatives
    return Leaf(name, f"{chance:.1%} likely; right on {rule.positives:,} of {total:,}")


def worded(branches: Sequence[Branch]) -> Iterator[tuple[str, Branch]]:
    """Each with the word that leads to it. A case takes the first whose test holds."""
    for place, branch in enumerate(branches):
        if branch.test:
            yield "else if" if place else "if", branch
        else:
            yield "else" if place else "always", branch


def top(branches: Sequence[Branch], least: float) -> list[Branch]:
    """Without what lies below fewer than `least` cases."""
    kept, rest = list[Branch](), sum(each.n_cases for each in branches)
    for branch in branches:
        if rest < least and branch.test:
            return [*kept, Branch(rest)]
        below = top(branch.branches, least) if branch.n_cases >= least else []
        kept.append(replace(branch, branches=below))
        rest -= branch.n_cases
    return kept


def drawn(result: Result, branches: Sequence[Branch], margin: str = "") -> Iterator[Text]:
    """A line for each branch. A `rich.Tree` would cut off long ones."""
    for word, branch in worded(branches):
        joint, below = ("├── ", "│   ") if branch.test else ("└── ", "    ")
        line = Text.assemble((margin + joint, "dim"), (word, "cyan"), f" {branch.test}".rstrip())
        if branch.rule is not None:
            answer, evidence = leaf(result, result.rules[branch.rule])
            line.append_tokens([(": ", None), (answer, "bold"), (f"  ({evidence})", "green")])
        elif not branch.branches:
            line.append(f": … ({branch.n_cases:,} examples)", "dim")
        yield line
        yield from drawn(result, branch.branches, margin + below)
