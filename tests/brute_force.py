"""Popper's space by plain enumeration, evaluated bottom-up. It shares no code with the learner."""

import functools
import itertools


def bodies(relations, n_head, max_vars, max_body, directions=None):
    """Each legal body, as a set of (name, variables), under every numbering."""
    literals = [
        (name, variables)
        for name, arity in relations.items()
        for variables in itertools.permutations(range(max_vars), arity)
    ]
    for length in range(1, max_body + 1):
        for body in itertools.combinations(literals, length):
            used = {variable for _, variables in body for variable in variables}
            if used != set(range(len(used))) or len(used) < n_head:
                continue
            if is_connected(body, n_head) and (not directions or is_directed(body, directions)):
                yield body


def is_connected(body, n_head):
    reached = set(range(n_head))
    for _, variables in body * len(body):
        reached |= set(variables) if reached & set(variables) else set()
    return all(reached >= set(variables) for _, variables in body)


def is_directed(body, directions):
    bound = {i for i, direction in enumerate(directions["f"]) if direction == "in"}
    called = set()
    for name, variables in body * len(body):
        if all(v in bound for v, d in zip(variables, directions[name], strict=True) if d == "in"):
            bound |= set(variables)
            called.add((name, variables))
    return len(called) == len(body)


def consequences(body, n_head, database):
    rows = [{}]
    for name, variables in body:
        rows = [
            row | dict(zip(variables, fact, strict=True))
            for row in rows
            for fact in database[name]
            if all(row.get(v, value) == value for v, value in zip(variables, fact, strict=True))
        ]
    return frozenset(tuple(row[v] for v in range(n_head)) for row in rows)


def least_model(program, n_head, database):
    model = frozenset()
    while True:
        known = database | {"f": model}
        larger = model.union(*(consequences(body, n_head, known) for body in program))
        if larger == model:
            return model
        model = larger


def cheapest_flat(all_bodies, n_head, database, positives, negatives, *, noisy):
    """The least cost or, without noise, the least size of a solution, if there is one."""
    examples = frozenset(positives | negatives)
    smallest = {}
    for body in all_bodies:
        covered = consequences(body, n_head, database) & examples
        if noisy or not covered & negatives:
            smallest.setdefault(covered, 1 + len(body))
    sizes = {frozenset(): 0}
    for covered, size in smallest.items():
        for union, total in list(sizes.items()):
            if len((covered - union) & positives) > noisy * size:
                sizes[union | covered] = min(sizes.get(union | covered, 999), total + size)
    if noisy:
        return min(size + len(union ^ positives) for union, size in sizes.items())
    return sizes.get(frozenset(positives))


def cheapest_recursive(all_bodies, n_head, database, positives, negatives, below, *, noisy):
    """The least cost of a program of up to two clauses, or `below` if none is cheaper."""
    all_bodies = list(all_bodies)

    @functools.cache
    def programs(size, count):
        if count == 0:
            return [()] * (size == 0)
        return [
            (body, *rest)
            for body in all_bodies
            if 1 + len(body) <= size
            for rest in programs(size - 1 - len(body), count - 1)
            if not rest or body < rest[0]
        ]

    examples, error_cost = positives | negatives, 1 if noisy else below
    best = min(below, error_cost * len(positives))
    for size, count in itertools.product(range(2, below), (1, 2)):
        for program in programs(size, count) if size < best else ():
            if any(all(name != "f" for name, _ in body) for body in program):
                errors = least_model(program, n_head, database) & examples ^ positives
                best = min(best, size + error_cost * len(errors))
    return best
