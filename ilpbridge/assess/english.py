"""Clauses as English sentences."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import takewhile

from ilpbridge.assess.wording import (
    TESTS,
    Reading,
    Words,
    arguments,
    inner_variables,
    listed,
    noun,
    spoken,
    with_article,
    words_of,
)
from ilpbridge.logic.clauses import Clause, variable_names
from ilpbridge.logic.terms import Compound, Term, Var
from ilpbridge.task.task import Task

_MIRRORED = {">=": "=<", "=<": ">=", ">": "<", "<": ">"}
_WHEN = {">=": "on or after", "=<": "on or before", ">": "after", "<": "before"}
_DAY = re.compile(r"[12]\d{7}(\.\d+)?")


def sentences(task: Task, clauses: Sequence[Clause]) -> list[str]:
    """One sentence for each clause, from the task's `english/2` templates where it has them."""
    return [each.text() for each in _read(task, clauses)]


def phrases(task: Task, clauses: Sequence[Clause]) -> list[tuple[str, dict[int, str]]]:
    """For each clause, the words of its head, and of its literals by their places in the body.

    A literal that another's words include has none.
    """
    return [each.phrases() for each in _read(task, clauses)]


def _read(task: Task, clauses: Sequence[Clause]) -> list["_Sentence"]:
    if not clauses:
        return []
    named: list[Term] = [[each.code, list(variable_names(each).items())] for each in clauses]
    read = task.prolog.ask("clause_readings", named)
    return [
        _Sentence(clause, dict(variables), readings)
        for clause, (variables, readings) in zip(clauses, read, strict=True)
    ]


class _Sentence:
    def __init__(self, clause: Clause, variables: dict[int, Var], readings: list[Reading]) -> None:
        self._head, *self._body = readings
        shown = [pair for reading in readings for pair in arguments(reading)]
        nested = [variable for arg, _ in shown for variable in inner_variables(arg)]
        self._uses = Counter([*(arg for arg, _ in shown if isinstance(arg, Var)), *nested])
        self._lone = {variable for variable, count in self._uses.items() if count == 1}
        self._names = {variables[n]: name for n, name in variable_names(clause).items()}
        typed = [
            (variables[arg], kind)
            for relation, args in (clause.head, *clause.body)
            for arg, kind in zip(args, relation.types, strict=False)
            if arg >= 0
        ]
        # A variable inside a term is shown there by its Prolog name, so it keeps that name.
        # So does one whose type is no word.
        self._nouns: dict[Var, str] = {}
        for variable, kind in (*typed, *shown):
            if isinstance(variable, Var) and len(noun(kind)) > 1 and variable not in nested:
                self._nouns.setdefault(variable, noun(kind))
        self._values: dict[Var, Words] = {}
        self._mentioned: set[Var] = set()

    def text(self) -> str:
        head, body = self.phrases()
        if not body:
            return f"{head}, always." if self._uses else f"{head}."
        return f"{head} if {listed(list(body.values()))}."

    def phrases(self) -> tuple[str, dict[int, str]]:
        places = {id(reading): place for place, reading in enumerate(self._body)}
        self._body = [reading for reading in self._body if reading[0] != "implied"]
        self._fold_thresholds()
        self._fold_attributes()
        head, *body = (self._words(reading) for reading in (self._head, *self._body))
        sentence = spoken(head, self._mention)
        if isinstance(head[0], str | Var):  # a constant keeps its case
            sentence = sentence[:1].upper() + sentence[1:]
        pairs = zip(self._body, body, strict=True)
        return sentence, {places[id(own)]: spoken(words, self._mention) for own, words in pairs}

    def _words(self, reading: Reading) -> Words:
        things = {each: name for each, name in self._nouns.items() if each not in self._values}
        words: Words = []
        for word in words_of(reading, things, self._lone):
            if isinstance(word, Var) and word in things:
                _drop_noun(words, things[word])
            words.append(word)
        return words

    def _source(self, variable: Var) -> Reading | None:
        """The plain body goal that first has the variable."""
        for reading in (self._head, *self._body):
            if any(arg == variable for arg, _ in arguments(reading)):
                is_plain = reading is not self._head and reading[0] in ("goal", "words", "summary")
                return reading if is_plain else None
        return None

    def _fold_thresholds(self) -> None:
        """Say `at least 40` in place of a value that is only compared with constants."""
        tests: defaultdict[Var, list[tuple[Reading, str]]] = defaultdict(list)
        for reading in self._body:
            if found := _threshold(reading, self._nouns):
                tests[found[0]].append((reading, found[1]))
        for variable, own in tests.items():
            if self._uses[variable] == 1 + len(own) and self._source(variable):
                self._values[variable] = [" and ".join(phrase for _, phrase in own)]
                for reading, _ in own:
                    self._body.remove(reading)

    def _fold_attributes(self) -> None:
        """Say `the age of the patient` in place of a value that is compared with one other."""
        compared = [arg for each in self._body if each[0] == "test" for arg, _ in arguments(each)]
        for variable in compared:
            if isinstance(variable, Var) and self._uses[variable] == 2:
                source = self._source(variable)
                words = words_of(source, {}) if source else []
                if source and words[-2:] == ["is", variable] and isinstance(words[0], str):
                    self._values[variable] = words[:-2]
                    self._body.remove(source)

    def _mention(self, variable: Var) -> str:
        if variable in self._values:
            return spoken(self._values[variable], self._mention)
        name = self._nouns.get(variable)
        if name is None:
            own = self._names.get(variable, "_")
            return "something" if own == "_" else own
        alike = [
            each
            for each, other in self._nouns.items()
            if other == name and each not in self._lone and each not in self._values
        ]
        if variable in self._lone:
            return f"some {name}" if alike else with_article(name)
        if len(alike) > 1:
            return f"{name} {1 + alike.index(variable)}"
        is_new = variable not in self._mentioned
        self._mentioned.add(variable)
        return with_article(name) if is_new else f"the {name}"


def _drop_noun(words: Words, name: str) -> None:
    """A variable brings its own noun, so `has the domain` before one becomes `has`."""
    texts = [str(each) for each in takewhile(lambda each: isinstance(each, str), words[::-1])]
    before = " ".join(texts[::-1])
    if said := re.search(rf"(?:^| )(?:the|an?) {re.escape(name)}$", before, re.IGNORECASE):
        words[-len(texts) :] = filter(None, [before[: said.start()]])


def _day(cut: float, operator: str) -> date:
    """A cut such as 20240250 lies between days. This is the one that makes the same test."""

    def number(ordinal: int) -> int:
        return int(date.fromordinal(ordinal).isoformat().replace("-", ""))

    days = range(date.max.toordinal())
    if operator in (">=", "<"):
        return date.fromordinal(bisect_left(days, cut, lo=1, key=number))
    return date.fromordinal(bisect_right(days, cut, lo=1, key=number) - 1)


def _threshold(reading: Reading, nouns: Mapping[Var, str]) -> tuple[Var, str] | None:
    """The variable of a test against a constant, and what the test says of it."""
    match reading:
        case ["test", operator, Var() as variable, Compound(args=(text, _))]:
            is_date = "date" in nouns.get(variable, "").split() and _DAY.fullmatch(str(text))
            if is_date and operator in _WHEN:
                return variable, f"{_WHEN[operator]} {_day(float(str(text)), operator)}"
            return variable, f"{TESTS[operator]} {text}".strip()
        case ["test", operator, Compound() as constant, Var() as variable]:
            return _threshold(
                ["test", _MIRRORED.get(operator, operator), variable, constant], nouns
            )
    return None
