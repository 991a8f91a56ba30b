"""What an ACE task adds to modes: caps, lookahead, a root query and generated constants."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from ilpbridge.logic.modes import INPUT, OUTPUT, Language, Lookahead, Mode
from ilpbridge.logic.terms import Term
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.discretize import cuts
from ilpbridge.task.examples import ExampleFiles, Examples, data_files
from ilpbridge.task.locate import Location, sibling
from ilpbridge.task.settings import Settings


def load_ace(
    prolog: Prolog,
    location: Location,
    test: Path | None,
    examples: ExampleFiles,
    valid: ExampleFiles,
    classes: Term,
) -> bool:
    """A `.kb` among `examples` replaces the task's own. True if any constants are generated."""
    background = sibling(location.main, ".bg")
    own = [path for label, path in examples if label == "kb"] or [location.file(".kb")]
    own += [path for label, path in valid if label == "kb" and not examples]
    data = [str(path) for path in (*own, *data_files(None if examples else test))]
    files = str(location.main), str(background or "none"), data
    return prolog.ask("load_ace", *files, classes) == "true"


def with_ace_bias(prolog: Prolog, language: Language, settings: Settings) -> Language:
    """Whatever names a mode that is not used is left out with it."""
    described, follows, opened, root, differs = prolog.ask("ace_bias")
    modes = language.modes | {
        number: replace(
            language.modes[number],
            family=family,
            max_uses=None if most == "none" else most,
            lists_constants=lists == "true",
            distinct=tuple(distinct),
        )
        for number, family, most, lists, distinct in described
        if number in language.modes
    }
    steps = [mode for mode in modes.values() if mode.max_uses != 0]
    openings = [(modes[number], slot) for number, slot in opened if number in modes]
    if settings.exhaustive_lookahead:
        openings += [(mode, slot) for mode in steps for slot in mode.slots(OUTPUT)]
    lookaheads = [
        Lookahead(modes[first].relation, modes[then], tuple(shared))
        for first, then, shared in follows
        if first in modes and then in modes
    ]
    for (first, slot), then in product(openings, steps):
        lookaheads += _reading(first, slot, then)
    query = tuple((modes[n].relation, tuple(variables)) for n, variables in root if n in modes)
    heads = [replace(head, body=tuple(modes.values()), root=query) for head in language.heads]
    return replace(
        language,
        heads=tuple(heads),
        modes=modes,
        lookaheads=tuple(dict.fromkeys(lookaheads)),
        max_lookahead=max(settings.max_lookahead, settings.exhaustive_lookahead),
        differs={modes[n].relation.types[0]: modes[n].relation for n in differs},
    )


def _reading(first: Mode, slot: int, then: Mode) -> list[Lookahead]:
    """Each way in which `then` can take that slot of `first` as an input."""
    places = range(len(then.signs))
    return [
        Lookahead(first.relation, then, tuple(slot if each == own else -1 for each in places))
        for own in then.slots(INPUT)
        if then.relation.types[own] == first.relation.types[slot]
    ]


def generate_constants(prolog: Prolog, train: Examples, settings: Settings) -> None:
    """From these examples alone, which must be those that Prolog has selected."""
    width = len(train.classes) or 1
    cases = train.ids[::width]
    classes = train.labels.reshape(-1, width) if train.classes else None
    thresholds = []
    for count, pairs in prolog.ask("discretized_values", cases):
        found = np.array(pairs, dtype=np.float64).reshape(-1, 2)
        most = settings.bounds if count == "default" else count
        labels = classes if settings.discretize == "entropy" else None
        thresholds.append(cuts(found[:, 1], found[:, 0].astype(np.int64), labels, most))
    prolog.run("generate_constants", cases, thresholds)
