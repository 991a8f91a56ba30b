"""A theory as a list of rules to edit. It needs no task, so a broken rule can still be removed."""

from dataclasses import dataclass, replace
from pathlib import Path

from ilpbridge.assess.theory import Theory
from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.logic.source import closed, split_terms
from ilpbridge.task.task import Task

TYPED = Path("<typed>")


@dataclass(frozen=True, slots=True)
class Draft:
    """Rules are numbered from 1."""

    directives: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()

    @classmethod
    def of(cls, theory: Theory) -> "Draft":
        texts = [term.text for term in split_terms(closed(theory.text))]
        directives = tuple(text for text in texts if text.startswith(":-"))
        return cls(directives, tuple(text for text in texts if text not in directives))

    @property
    def theory(self) -> Theory:
        return Theory("".join(f"{text}\n" for text in (*self.directives, *self.rules)))

    @property
    def tabling(self) -> set[str]:
        """The directives that change how Prolog proves, for as long as it runs."""
        return {text for text in self.directives if text[2:].lstrip().startswith("table")}

    def rule(self, number: int) -> str:
        if not 1 <= number <= len(self.rules):
            fix = f"the rules are numbered from 1 to {len(self.rules)}"
            raise InputError(
                "no-rule", f"there is no rule {number}", fix if self.rules else "accept one first"
            )
        return self.rules[number - 1]

    def plus(self, other: "Draft") -> "Draft":
        return Draft(self.directives + other.directives, self.rules + other.rules)

    def replacing(self, number: int, other: "Draft") -> "Draft":
        self.rule(number)
        rules = (*self.rules[: number - 1], *other.rules, *self.rules[number:])
        return Draft(self.directives + other.directives, rules) if rules else Draft()


def read_typed(task: Task, text: str, beside: Draft) -> Draft:
    """Some clauses, which may call those `beside` them. An error's place is in `text`."""
    text = closed(text)
    typed = Draft.of(Theory(text))
    if not typed.rules:
        fix = "write one as in `active(D) :- has_ring(D, R), aromatic(R).`"
        raise InputError("bad-clause", "there is no clause here", fix)
    try:
        read = Theory(f"{text}\n{beside.theory.text}", TYPED).clauses(task)
    except InputError as error:
        place, is_syntax = error.diagnostic.place, error.diagnostic.code == "syntax"
        if is_syntax or place is None or place.line <= 1 + text.count("\n"):
            raise
        return typed  # the fault is another rule's
    if len(read) != len(typed.rules) + len(beside.rules):
        fix = "end each clause with a full stop and a new line"
        raise InputError("bad-clause", "this cannot be read as rules", fix, Place(TYPED, 1))
    return typed


def by_rule(diagnostic: Diagnostic, theory: Theory) -> Diagnostic:
    """A message about a line of the theory's text, as one about its rule."""
    place = diagnostic.place
    if place is None or place.path != theory.path:
        return diagnostic
    before = Draft.of(Theory("\n".join(theory.text.split("\n")[: place.line])))
    if not before.rules:
        return diagnostic
    message = f"rule {len(before.rules)}: {diagnostic.message}"
    fix = "edit or drop the rule, or restore what it needs in the background"
    return replace(diagnostic, message=message, help=fix, place=None)
