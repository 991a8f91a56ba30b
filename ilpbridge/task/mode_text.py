"""Modes and determinations as a user would type them."""

from collections.abc import Iterable, Sequence

from ilpbridge.logic.terms import encode

# A bottom clause needs all the parts of an example, but only a few of its siblings.
PARTS_RECALL, BACK_RECALL = 100, 10
COMPARISONS = (">=", "=<")
LEGEND = """
% What rules may say. `+type` is a value that the rule already has, `-type` a new one, and
% `#type` a constant. Delete a mode to keep it out of rules. A new one needs a determination.
"""

Key = tuple[str, int]  # a predicate's name and arity
Marked = tuple[str, str]  # an argument's sign and type


def mode_line(declaration: str, recall: int | str, name: str, arguments: Sequence[Marked]) -> str:
    written = [sign + encode(own) for sign, own in arguments]
    goal = f"{encode(name)}({', '.join(written)})"
    if name in COMPARISONS:
        goal = f" {name} ".join(written)
    return f":- {declaration}({recall}, {goal}).\n"


def determination_line(head: Key, body: Key) -> str:
    texts = (
        f"({name})/{arity}" if name in COMPARISONS else f"{encode(name)}/{arity}"
        for name, arity in (head, body)
    )
    return f":- determination({', '.join(texts)}).\n"


def infer_modes_line(paths: Iterable[str]) -> str:
    why = "% Their predicates get modes, if they declare none.\n"
    return f"{why}:- set(infer_modes, {encode(list(paths))}).\n"
