"""Matching the names that users write, and making predicate names from them."""

import difflib
import functools
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable

from ilpbridge.clock import Clock
from ilpbridge.diagnostics import some
from ilpbridge.solvers.prolog import Prolog

UNNAMED = "unnamed column "
_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_SYMBOLS = str.maketrans({"%": " percent ", "#": " number ", "ß": "ss"})
_MOST_LISTED = 30
_MAX_LENGTH = 60


def words(name: str) -> list[str]:
    """In lower case, without accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.translate(_SYMBOLS))
    bare = "".join(each for each in letters if not "\u0300" <= each <= "\u036f")
    return re.findall(r"[^\W_]+", _WORD_BREAK.sub(" ", unicodedata.normalize("NFC", bare)).lower())


def fold(name: str) -> str:
    """The same for all the ways of writing one name."""
    return "".join(words(name)) or name


def matching(wanted: str, names: Collection[str]) -> list[str]:
    """The names that fit best: as written, in another letter case, or with other punctuation."""
    if (wanted := unicodedata.normalize("NFC", wanted.strip())) in names:
        return [wanted]
    for form in (str.casefold, fold):
        if found := [name for name in names if form(name) == form(wanted)]:
            return found
    return []


def singular(name: str) -> str:
    """A guess, for English."""
    name = "_".join(words(name))
    if name.endswith(("ss", "us", "is", "species", "series")) or len(name) < 4:
        return name
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub("ies$", "y", name))


def is_identifier(name: str) -> bool:
    return words(name)[-1:] in (["id"], ["identifier"], ["accession"], ["uuid"])


def listed(names: Iterable[str]) -> str:
    return some(list(names), _MOST_LISTED)


def suggestion(wanted: str, names: Iterable[str], kind: str) -> str:
    by_fold = {fold(name): name for name in names}
    close = difflib.get_close_matches(fold(wanted), by_fold, n=1, cutoff=0.75)
    if close:
        return f"did you mean `{by_fold[close[0]]}`?"
    return f"the {kind} are {listed(by_fold.values())}"


@functools.cache
def _reserved() -> frozenset[tuple[str, int]]:
    with Prolog(lambda _: None, Clock()) as prolog:
        return frozenset((name, arity) for name, arity in prolog.ask("reserved_predicates"))


class Namer:
    """Gives out plain names that differ from each other and from all that Prolog defines."""

    def __init__(self, *, for_types: bool = False) -> None:
        self._taken: set[str] = set()
        self._unary_form = "a_{}" if for_types else "is_{}"

    def claim(self, name: str, arity: int, owner: str = "") -> str:
        """`owner` is put in front if that avoids a clash."""
        base = "_".join(words(name))[:_MAX_LENGTH] or "column"
        base = f"x{base}" if base[0].isdigit() else base
        choices = [base, f"{owner}_{base}" if owner else base]
        if (base, arity) in _reserved():
            choices.append(self._unary_form.format(base) if arity == 1 else f"{base}_of")
        numbered = (f"{base}_{number}" for number in itertools.count(2))
        chosen = next(
            each
            for each in itertools.chain(choices, numbered)
            if each not in self._taken and (each, arity) not in _reserved()
        )
        self._taken.add(chosen)
        return chosen
