"""The study as an ordinary task, and its rules in English."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from ilpbridge.assess.english import sentences
from ilpbridge.assess.result import RuleResult
from ilpbridge.assess.theory import HEADER, Theory
from ilpbridge.bio import made
from ilpbridge.bio.facts import facts
from ilpbridge.bio.homology.induction import Examples
from ilpbridge.bio.proteins.annotations import ANNOTATED
from ilpbridge.bio.proteins.base import FactBase, without
from ilpbridge.clock import Clock
from ilpbridge.logic.terms import encode

FILES = ("homology.b", "homology.f", "homology.n", "facts.pl", "twilight.pl", "rules.pl")


def _background(titles: Mapping[str, str]) -> str:
    """A term's own template must come before the general one."""
    named = "".join(
        f"english(go(P, {encode(term)}), [P, 'has the term', {encode(title)}]).\n"
        for term, title in titles.items()
    )
    return f"{made.program(FILES[0])}{named}\n{made.program('proteins.pl')}"


def theory_text(rules: Sequence[RuleResult]) -> str:
    clauses = (f"% {x.positives} positive, {x.negatives} negative\n{x.laid_out}\n" for x in rules)
    return "\n".join([f"{HEADER}\n", *clauses])


def task_files(
    examples: Sequence[Examples],
    rules: Sequence[RuleResult],
    base: FactBase,
    titles: Mapping[str, str],
) -> dict[str, str]:
    """By name. Queries without positives are left out."""
    examples = [each for each in examples if each.positives]

    def atoms(proteins: Callable[[Examples], list[str]]) -> str:
        return "".join(
            facts("homologous", [x.query] * len(proteins(x)), proteins(x)) for x in examples
        )

    groups = (group for x in examples for group in (x.positives, x.twilight, x.unrelated))
    names = list(dict.fromkeys(name for group in groups for name in group))
    known = base.prolog(names)
    absent = [x for x in ANNOTATED if not re.search(rf"^{x}\(", known, re.MULTILINE)]
    texts = (
        without(_background(_used(titles, known)), absent),
        atoms(lambda each: each.positives),
        atoms(lambda each: each.negatives),
        known,
        atoms(lambda each: each.twilight),
        theory_text(rules),
    )
    return dict(zip(FILES, texts, strict=True))


def _used(titles: Mapping[str, str], text: str) -> dict[str, str]:
    terms = sorted(set(re.findall(r"GO:\d{7}", text)) & titles.keys()) if titles else []
    return {term: titles[term] for term in terms}


def in_english(
    rules: Collection[RuleResult],
    titles: Mapping[str, str],
) -> dict[RuleResult, RuleResult]:
    """Each rule with its sentence. The templates need the task's modes, but none of its facts."""
    if not rules:
        return {}
    theory = Theory("\n".join(rule.text for rule in rules))
    example = facts("homologous", ["query"], ["protein"])
    texts = {FILES[0]: _background(_used(titles, theory.text)), FILES[1]: example, FILES[3]: ""}
    with made.in_folder(texts) as folder, made.opened(folder / FILES[0], {}) as opened:
        task = opened.current(Clock())
        english = sentences(task, [each.clause for each in theory.clauses(task)])
    return {rule: replace(rule, english=text) for rule, text in zip(rules, english, strict=True)}
