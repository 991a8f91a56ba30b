"""Text values and identifiers: which spellings mean the same, and how Prolog gets them."""

import re
from collections.abc import Iterable
from functools import cached_property

from ilpbridge.logic.terms import encode
from ilpbridge.task.tables.table import Cells

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_GENOTYPE = re.compile(r"(?:([a-z])/?\1)+", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_WHOLE_FLOAT = re.compile(r"(?<=[0-9])\.0$")


def is_integer(text: str) -> bool:
    """Whether Prolog would write this integer back just as it is."""
    return bool(_INTEGER.fullmatch(text))


def constant(text: str) -> str:
    """As Prolog text: an atom, unless a number keeps it as written."""
    return text if is_integer(text) else encode(text)


def _is_plain(text: str) -> bool:
    """Made of ordinary words, unlike `BRCA1` or `mRNA`."""
    return all(
        word.isdigit() or word.islower() or (word.isalpha() and (word.isupper() or word.istitle()))
        for word in _WORD.findall(text)
    )


def commonest_spellings(cells: Cells) -> dict[str, str]:
    """For each value in lower case, its commonest spelling. Genotypes such as `Aa` have none."""
    if all(map(_GENOTYPE.fullmatch, cells.values)):
        return {}
    ranked = sorted(zip(cells.counts.tolist(), cells.values, strict=True))
    return {text.lower(): text for _, text in ranked}


def choose_spellings(cells: Cells) -> list[str] | None:
    """What `respell` needs: the values that are not to be in lower case, or None to keep all."""
    commonest = commonest_spellings(cells)
    if not commonest or (cells.is_unique and not all(map(_is_plain, cells.values))):
        return None
    if all(map(_is_plain, commonest.values())):
        return []
    return sorted(text for lower, text in commonest.items() if text != lower)


def respell(texts: Iterable[str], spellings: list[str] | None) -> list[str]:
    if spellings is None:
        return list(texts)
    known = {text.lower(): text for text in spellings}
    return [known.get(text.lower(), text.lower()) for text in texts]


def _loosely(text: str) -> str:
    return _WHOLE_FLOAT.sub("", text).lower()


class Keys:
    """A table's identifiers, for looking up what other columns refer to."""

    def __init__(self, keys: list[str]) -> None:
        self._keys, self._exact = keys, set(keys)

    @cached_property
    def _loose(self) -> dict[str, str]:
        return {_loosely(key): key for key in self._keys}

    @cached_property
    def are_integers(self) -> bool:
        return all(map(is_integer, self._keys))

    def find(self, texts: list[str]) -> list[str | None]:
        """The key that each text refers to: itself or, failing that, one in another letter case."""
        return [text if text in self._exact else self._loose.get(_loosely(text)) for text in texts]
