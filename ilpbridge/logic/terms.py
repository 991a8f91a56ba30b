"""Prolog terms as Python values, with their one encoder and one decoder.

An atom is a `str`, a list a `list`, and a number an `int`, `float` or `Fraction`.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias


@dataclass(frozen=True, slots=True)
class Var:
    number: int = 0


@dataclass(frozen=True, slots=True)
class String:
    text: str


@dataclass(frozen=True, slots=True)
class Compound:
    name: str
    args: tuple["Term", ...]


Term: TypeAlias = "str | int | float | Fraction | Var | String | Compound | Sequence[Term]"

_ESCAPES = {code: f"\\x{code:x}\\" for code in (*range(32), 127)}
_ESCAPES |= {ord(mark): f"\\{mark}" for mark in "\\'\""}
_PLAIN_ATOM = re.compile("[a-z][a-zA-Z0-9_]*")


def encode(term: Term) -> str:
    """Write a term as text that reads back the same under any operators."""
    match term:
        case bool():
            return str(term).lower()
        case int():
            return str(term)
        case str():
            return term if _PLAIN_ATOM.fullmatch(term) else f"'{term.translate(_ESCAPES)}'"
        case float():
            return _encode_float(term)
        case Fraction():
            return f"{term.numerator}r{term.denominator}"
        case Var():
            return f"_V{term.number}"
        case String():
            return f'"{term.text.translate(_ESCAPES)}"'
        case Compound():
            return f"{encode(term.name)}({_encode_all(term.args)})"
        case _:
            return f"[{_encode_all(term)}]"


def _encode_all(terms: Sequence[Term]) -> str:
    if len(terms) > 20 and set(map(type, terms)) == {int}:
        return repr(list(terms))[1:-1]
    return ",".join([str(term) if type(term) is int else encode(term) for term in terms])


def _encode_float(number: float) -> str:
    if math.isfinite(number):
        digits, mark, exponent = repr(float(number)).partition("e")
        return f"{digits if '.' in digits else digits + '.0'}{mark}{exponent}"
    return "1.5NaN" if math.isnan(number) else f"{math.copysign(1, number)}Inf"


def _decode_object(fields: dict[str, Any]) -> Term:
    if "f" in fields:
        return Compound(fields["f"], tuple(fields["a"]))
    if "v" in fields:
        return Var(fields["v"])
    if "s" in fields:
        return String(fields["s"])
    return Fraction(fields["n"], fields["d"])


_DECODER = json.JSONDecoder(object_hook=_decode_object, strict=False)


def decode(line: str) -> Any:
    """Read a term as `prolog/wire.pl` writes it."""
    return _DECODER.decode(line)
