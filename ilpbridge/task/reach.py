"""How long a chain of modes leads from the head to each predicate."""

from ilpbridge.diagnostics import Diagnostic, some
from ilpbridge.logic.modes import INPUT, OUTPUT, Language, Mode

_MOST_NAMED = 8


def layers(language: Language) -> tuple[dict[str, int], set[str]]:
    """For each predicate that can be called, the least `i` that allows it; and the types known."""

    def types(mode: Mode, sign: str) -> set[str]:
        return {mode.relation.types[slot] for slot in mode.slots(sign)}

    known = {name for head in language.heads for name in types(head.mode, INPUT)}
    first: dict[str, int] = {}
    for layer in range(1, 1 + len(language.modes)):
        ready = [mode for mode in language.modes.values() if known >= types(mode, INPUT)]
        first = {mode.relation.name: layer for mode in ready} | first
        if not (new := {name for mode in ready for name in types(mode, OUTPUT)} - known):
            break
        known |= new
    return first, known


def too_far(first: dict[str, int], allowed: int) -> Diagnostic | None:
    """Of the predicates that bottom clauses of this depth leave out."""
    if not (far := [name for name, layer in first.items() if layer > allowed]):
        return None
    names = some(far, _MOST_NAMED)
    message = f"with `i` at {allowed}, no chain of modes from the head reaches {names}"
    fix = f"add `:- set(i, {max(first.values())}).`"
    return Diagnostic("warning", "unreachable-mode", message, fix)
