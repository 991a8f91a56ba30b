"""The words for one goal, from its template or else from its name and types.

A reading is a goal as `prolog/english.pl` takes it apart. Its words are text and
arguments; what to call a variable is left to the caller.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ilpbridge.logic.terms import Compound, Var

Reading: TypeAlias = Sequence[Any]
Argument: TypeAlias = Var | Compound
Words: TypeAlias = list[str | Argument]

TESTS = {
    ">=": "at least",
    "=<": "at most",
    ">": "more than",
    "<": "less than",
    "=": "",
    "\\=": "not",
}
_SUMMARIES = {
    "count": "the number of ways in which",
    "min": "the least value such that",
    "max": "the greatest value such that",
    "mean": "the mean value such that",
}
_TYPE_TESTS = {
    "number": "is a number",
    "integer": "is an integer",
    "float": "is a float",
    "var": "is unbound",
    "nonvar": "is bound",
}
_VERBS = re.compile(
    "is|are|was|has|have|had|can|does|binds|contains|includes|belongs|likes|owns|knows|lives|"
    "works|touches|precedes|follows|causes|[a-z]+(ates|izes|ifies|bits|acts|codes)"
)
_PREPOSITIONS = re.compile("of|to|in|on|at|by|with|from|for|than|above|below|before|after|near")
_TAKES_AN = re.compile("[aeio]|u(?!ni|s[eu]|r[ai])")


def noun(name: str) -> str:
    """`has_car` and `hasCar` as `has car`. Capitals such as those of `DNA` stay."""
    spaced = re.sub("(?<=[a-z]{2})[A-Z](?=[a-z])", lambda hump: f" {hump[0].lower()}", name)
    return " ".join(spaced.replace("_", " ").split())


def with_article(name: str) -> str:
    return f"{'an' if _TAKES_AN.match(name.lower()) else 'a'} {name}"


def listed(items: Sequence[str], joint: str = "and") -> str:
    if len(items) < 2:
        return "".join(items)
    comma = "," if any(" and " in item for item in items) else ""
    return f"{', '.join(items[:-1])}{comma} {joint} {items[-1]}"


def arguments(reading: Reading) -> Iterator[tuple[Argument, str]]:
    """Each argument that the words will show, with its type if that is known."""
    match reading:
        case ["goal", _, args, types]:
            yield from zip(args, types, strict=True)
        case ["words", words]:
            yield from ((word, "") for word in words if not isinstance(word, str))
        case ["test", _, *args]:
            yield from ((arg, "") for arg in args)
        case ["summary", _, inner, *args]:
            yield from (*((arg, "") for arg in args), *arguments(inner))
        case [_, *parts]:
            for part in parts:
                yield from arguments(part)


def inner_variables(argument: Argument) -> list[Var]:
    inner = () if isinstance(argument, Var) else argument.args
    return [each for each in inner if isinstance(each, Var)]


def words_of(reading: Reading, things: Mapping[Var, str], lone: Collection[Var] = ()) -> Words:
    """`things` has the noun of each variable that is not shown as a value.

    The `lone` variables occur nowhere else.
    """
    match reading:
        case ["words", words]:
            return list(words)
        case ["test", operator, left, right]:
            return [left, f"is {TESTS[operator]}".strip(), right]
        case ["goal", name, args, types]:
            return _default(name, args, list(map(noun, types)), things, lone)
        case ["summary", function, inner, result, *_]:
            return [_SUMMARIES[function], *words_of(inner, things, lone), "is", result]
        case ["not", inner]:
            is_open = any(arg in lone for arg, _ in arguments(inner))
            return _negated(words_of(inner, things, lone), is_open=is_open)
        case [joint, left, right]:
            opening = "(either" if joint == "or" else "("
            return [opening, *words_of(left, things), joint, *words_of(right, things), ")"]
    raise ValueError(reading)


def _default(
    name: str,
    args: list[Argument],
    types: list[str],
    things: Mapping[Var, str],
    lone: Collection[Var],
) -> Words:
    phrase = noun(name) or name
    first, _, rest = phrase.partition(" ")
    is_verb = bool(_VERBS.fullmatch(first))
    match args:
        case []:
            return [phrase, "holds"]
        case [subject]:
            return [subject, _TYPE_TESTS.get(name, phrase if is_verb else f"is {phrase}")]
        case [item, items] if name in ("member", "memberchk"):
            return [item, "is in", items]
        case [subject, other]:
            thing = things.get(other) if isinstance(other, Var) else None
            if thing and thing == (rest if first == "has" else phrase) and types[0] != thing:
                return [subject, "has", other]
            if first == "has" and rest:
                return [subject, f"has {rest}", other]
            if is_verb or not any(map(str.isalpha, phrase)):
                return [subject, phrase, other]
            if _PREPOSITIONS.fullmatch(phrase.rpartition(" ")[2]):
                return [subject, f"is {phrase}", other]
            if types[0] != types[1] or (not types[0] and _is_number(other)):
                if other in lone:
                    return [subject, f"has some {phrase}"]
                return [f"the {phrase} of", subject, "is", other]
            return [f"{phrase} relates", subject, "to", other]  # the name gives no direction
    if not all(types) or types[0] in types[1:]:
        return [f"{phrase} holds for", *_series([[arg] for arg in args])]
    details: list[Words] = [
        [arg] if arg in things else [kind, arg]
        for arg, kind in zip(args[1:], types[1:], strict=True)
        if arg not in lone
    ]
    having = phrase if is_verb else f"has {with_article(phrase)}"
    return [args[0], having, *(["with", *_series(details)] if details else [])]


def _is_number(argument: Argument) -> bool:
    return isinstance(argument, Compound) and argument.args[1] == "true"


def _series(items: list[Words]) -> Words:
    words = list(items[0])
    for position, item in enumerate(items[1:], 2):
        words += ["and" if position == len(items) else ",", *item]
    return words


def _negated(words: Words, *, is_open: bool) -> Words:
    """Deny the verb if there is plainly just one. With a free variable, `is not` says less."""
    text = " ".join(word for word in words if isinstance(word, str))
    marks = re.findall(r"\b(?:is|has|and|or|not|no|some)\b", text)
    if marks in (["has"], ["has", "some"]):
        changes = {"has": "does not have", "some": "any"}
    elif marks == ["is"] and not is_open:
        changes = {"is": "is not"}
    else:
        return ["it is not true that", *words]
    return [
        " ".join(changes.get(each, each) for each in word.split(" "))
        if isinstance(word, str)
        else word
        for word in words
    ]


def spoken(words: Words, mention: Callable[[Var], str]) -> str:
    """Join the words, with no space inside brackets or before punctuation."""
    text, is_opened = "", True
    for word in words:
        if isinstance(word, str):
            is_attached = is_opened or bool(re.match(r"[,;:)]|'s\b", word))
            text += word if is_attached else f" {word}"
        else:
            text += "" if is_opened else " "
            text += mention(word) if isinstance(word, Var) else str(word.args[0])
        is_opened = word == "("
    return text


def statement(reading: Reading) -> str:
    """A goal from a proof, in which any variable stands for anything."""
    free = {arg for arg, _ in arguments(reading) if isinstance(arg, Var)}
    return spoken(words_of(reading, {}, free), lambda _: "something")
