"""Where the terms of a Prolog text begin and end. Only Prolog reads them."""

import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
      (?P<layout> \s+ | %[^\n]* | /\*.*?\*/ )
    | (?P<stop> \.(?=\s|%|\Z) )
    | /\*.*
    | 0'(?: \\(?:x[0-9a-fA-F]+|[0-7]+)\\? | \\. | '' | . )
    | \d+'\w+
    | \w+
    | (?P<quote>['"`]) (?: \\(?:x[0-9a-fA-F]+|[0-7]+)\\? | \\. | . )*? (?: (?P=quote) | \Z )
    | [-+*/\\^<>=~:.?@\#&$]+
    | .
    """,
    re.VERBOSE | re.DOTALL,
)


class Written(NamedTuple):
    """A term with its full stop, if it has one, and the number of its first line."""

    text: str
    line: int
    is_closed: bool = True


def split_terms(text: str) -> list[Written]:
    """Comments between terms are left out."""
    terms: list[Written] = []
    start, line, counted = None, 1, 0
    for token in _TOKEN.finditer(text):
        if start is None and not token["layout"]:
            start = token.start()
            line, counted = line + text.count("\n", counted, start), start
        if token["stop"]:
            terms.append(Written(text[start : token.end()], line))
            start = None
    return terms if start is None else [*terms, Written(text[start:], line, is_closed=False)]


def is_closed(text: str) -> bool:
    return all(term.is_closed for term in split_terms(text))


def closed(text: str) -> str:
    """With a full stop at the end, if that was left out."""
    return text if is_closed(text) else f"{text}\n."
