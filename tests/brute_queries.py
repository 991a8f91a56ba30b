"""Frequent queries straight from their definition, sharing no code with the miner.

A literal is a name and its arguments after the example's key. A variable starts with a
capital or an underscore, and a mode is a name with a sign and a type for each argument.
"""

import itertools
import re
from collections import defaultdict


def is_variable(arg):
    return arg[0].isupper() or arg[0] == "_"


def parsed(text):
    """The literals of a clause's body, or of a conjunction."""
    fresh = (f"_{n}" for n in itertools.count())
    return tuple(
        (name, *(next(fresh) if arg == "_" else arg for arg in re.split(r", ?", args)[1:]))
        for name, args in re.findall(r"(\w+)\(([^()]*)\)", text.rpartition(":-")[2])
    )


def holds(body, facts, bound=None):
    """Also θ-subsumption, if the facts are another body."""
    if not body:
        return True
    name, *args = body[0]
    for fact in facts:
        if fact[0] == name:
            own = dict(bound or {})
            pairs = zip(args, fact[1:], strict=True)
            fits = all((own.setdefault(a, v) if is_variable(a) else a) == v for a, v in pairs)
            if fits and holds(body[1:], facts, own):
                return True
    return False


def equivalent(first, second):
    return holds(first, second) and holds(second, first)


def cover(body, database, keys=None):
    return frozenset(key for key in keys or database if holds(body, database[key]))


def _children(body, types, modes, constants, outputs_may_be_old):
    for name, slots in modes:
        drafts = [((name,), types)]
        for sign, kind in slots:
            longer = []
            for literal, own in drafts:
                old = [v for v, has in types.items() if has == kind]
                if sign == "#":
                    longer += [((*literal, each), own) for each in constants[kind]]
                elif sign == "+" or outputs_may_be_old:
                    longer += [((*literal, each), own) for each in old]
                if sign == "-":
                    longer.append(((*literal, f"V{len(own)}"), {**own, f"V{len(own)}": kind}))
            drafts = longer
        yield from (((*body, literal), own) for literal, own in drafts if literal not in body)


def _least_form(body):
    def renamed(order):
        names = {}
        return tuple(
            tuple(names.setdefault(a, f"V{len(names)}") if is_variable(a) else a for a in literal)
            for literal in order
        )

    return min(map(renamed, itertools.permutations(body)))


def frequent(database, modes, constants, least, max_length, *, outputs_may_be_old=True, cap=None):
    """For each set of examples, a shortest query of each meaning that has just those."""
    found, level, seen = defaultdict(list), [((), {}, frozenset(database))], set()
    for _ in range(max_length):
        parents, level = level, []
        for parent, types, keys in parents:
            for body, own in _children(parent, types, modes, constants, outputs_may_be_old):
                if cap and sum(each[0] == body[-1][0] for each in body) > cap:
                    continue
                if (form := _least_form(body)) not in seen:
                    seen.add(form)
                    if len(covered := cover(body, database, keys)) >= least:
                        level.append((body, own, covered))
                        if not any(equivalent(body, other) for other in found[covered]):
                            found[covered].append(body)
    return found


def assert_same(patterns, expected):
    """One query for each meaning, with its examples and its least length."""
    assert len(patterns) == sum(map(len, expected.values()))
    keys = [re.search(r"\((\w+)", each)[1] for each in patterns.table.examples]
    left = {covered: list(bodies) for covered, bodies in expected.items()}
    for query, column in zip(patterns.queries, patterns.table.to_numpy().T, strict=True):
        body, own = parsed(query), left[frozenset(itertools.compress(keys, column))]
        (match,) = (other for other in own if equivalent(body, other))
        assert len(match) == len(body)
        own.remove(match)
