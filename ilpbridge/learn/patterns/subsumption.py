"""θ-subsumption between bodies that share a head.

A body is rows as `Coverage.encode` writes them, with a bit for each row that counts.
The head's variables and all constants stay as they are under a substitution.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.jit import IntRows, Ints, LongRows, inlined, kernel, trailing_zeros
from ilpbridge.cover.keys import mix
from ilpbridge.cover.plan import MAX_BODY

GENERAL, SPECIFIC = range(2)
_LITERAL, _IS_LINKED, _TARGET = range(3)


class Matcher(NamedTuple):
    n_columns: int
    labels: LongRows  # for each side, a number for each literal; only equal ones can match
    steps: IntRows
    binder: Ints  # for each variable, where in the steps it first occurs
    image: Ints
    colours: LongRows


def new_matcher(n_columns: int, max_arity: int) -> Matcher:
    n_variables = n_columns + MAX_BODY * max_arity
    return Matcher(
        n_columns,
        labels=np.zeros((2, MAX_BODY), dtype=np.int64),
        steps=np.zeros((MAX_BODY + 1, 3), dtype=np.int32),
        binder=np.zeros(n_variables, dtype=np.int32),
        image=np.zeros(n_variables, dtype=np.int32),
        colours=np.zeros((2, n_variables), dtype=np.int64),
    )


@inlined
def whole(body: IntRows) -> int:
    return (1 << len(body)) - 1


@inlined
def _plan(matcher: Matcher, body: IntRows, picked: int) -> int:
    """Order the literals part by part, each linked to an earlier one of its part."""
    binder, width, n_steps = matcher.binder, body.shape[1], 0
    for literal in range(len(body)):
        for slot in range(1, width):
            if body[literal, slot] >= matcher.n_columns:
                binder[body[literal, slot]] = -1
    while picked:
        chosen, is_linked, rest = trailing_zeros(picked), False, picked if n_steps else 0
        while rest and not is_linked:
            literal = trailing_zeros(rest)
            rest &= rest - 1
            for slot in range(1, width):
                if body[literal, slot] >= matcher.n_columns and binder[body[literal, slot]] >= 0:
                    chosen, is_linked = literal, True
        for slot in range(1, width):
            if body[chosen, slot] >= matcher.n_columns and binder[body[chosen, slot]] < 0:
                binder[body[chosen, slot]] = n_steps * width + slot
        matcher.steps[n_steps, _LITERAL], matcher.steps[n_steps, _IS_LINKED] = chosen, is_linked
        picked ^= 1 << chosen
        n_steps += 1
    return n_steps


@kernel
def maps(
    matcher: Matcher,
    general: IntRows,
    picked: int,
    specific: IntRows,
    allowed: int,
    one_to_one: bool,
) -> bool:
    """Whether a substitution takes each picked literal to an allowed one with its label.

    Parts are independent, so a part that fails never sends us back into an earlier one.
    """
    steps, image, width = matcher.steps, matcher.image, general.shape[1]
    n_steps, step = _plan(matcher, general, picked), 0
    steps[0, _TARGET] = -1
    while step < n_steps:
        literal, target, fits = steps[step, _LITERAL], steps[step, _TARGET] + 0, False
        if target >= 0:
            allowed |= 1 << target
        while not fits and target + 1 < len(specific):
            target += 1
            fits = matcher.labels[GENERAL, literal] == matcher.labels[SPECIFIC, target]
            fits &= allowed >> target & 1 == 1
            slot = 1
            while fits and slot < width:
                arg, value = general[literal, slot], specific[target, slot]
                if arg < matcher.n_columns:
                    fits = arg == value
                elif matcher.binder[arg] == step * width + slot:
                    image[arg] = value
                else:
                    fits = image[arg] == value
                slot += 1
        if fits:
            allowed ^= int(one_to_one) << target
            steps[step, _TARGET], steps[step + 1, _TARGET] = target, -1
            step += 1
        elif steps[step, _IS_LINKED]:
            step -= 1
        else:
            return False
    return True


@inlined
def label(matcher: Matcher, side: int, body: IntRows, names: Ints) -> None:
    for literal in range(len(body)):
        matcher.labels[side, literal] = names[body[literal, 0]]


@kernel
def subsumes(matcher: Matcher, general: IntRows, specific: IntRows, names: Ints) -> bool:
    """`names` has the same number for the kinds of literal that are one goal."""
    label(matcher, GENERAL, general, names)
    label(matcher, SPECIFIC, specific, names)
    return maps(matcher, general, whole(general), specific, whole(specific), False)


@kernel
def reduce(matcher: Matcher, body: IntRows, names: Ints) -> int:
    """A smallest subset that is equivalent to the body. It is unique up to renaming."""
    label(matcher, GENERAL, body, names)
    label(matcher, SPECIFIC, body, names)
    kept = whole(body)
    for literal in range(len(body) - 1, -1, -1):
        n_alike = 0
        for other in range(len(body)):
            n_alike += matcher.labels[GENERAL, other] == matcher.labels[GENERAL, literal]
        if n_alike > 1 and maps(matcher, body, kept, body, kept ^ 1 << literal, False):
            kept ^= 1 << literal
    return kept


@kernel
def colour(matcher: Matcher, side: int, body: IntRows, picked: int, names: Ints) -> int:
    """Label each literal by its surroundings, and return a hash that renaming keeps.

    A label counts the uses of each variable. So under these labels, a map that is
    one to one on literals is so on variables too: it is a renaming.
    """
    colours, labels, digest = matcher.colours, matcher.labels, 0
    for turn in range(3):
        old, new, digest = turn & 1, ~turn & 1, 0
        for literal in range(len(body)):
            for slot in range(1, body.shape[1]):
                if body[literal, slot] >= matcher.n_columns:
                    colours[new, body[literal, slot]] = 0
        for literal in range(len(body)):
            if not picked >> literal & 1:
                continue
            own = names[body[literal, 0]] + 0
            for slot in range(1, body.shape[1]):
                arg = body[literal, slot]
                is_known = turn > 0 and arg >= matcher.n_columns
                own = mix(own, colours[old, arg] if is_known else min(arg, matcher.n_columns))
            for slot in range(1, body.shape[1]):
                if body[literal, slot] >= matcher.n_columns:
                    colours[new, body[literal, slot]] += mix(own, slot)
            labels[side, literal] = own
            digest += own
    return digest
