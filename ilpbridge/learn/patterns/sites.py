"""Which literals must be tried on a query, in a language whose every step is one literal.

Only a literal that touches every part of its parent is. Trying one between several parts
costs the product of their bindings. But it can often bring in one part's variables itself,
with that part following it, and the child then comes from a connected parent.
"""

from typing import NamedTuple

from ilpbridge.cover.jit import IntRows, Ints, Longs, inlined, kernel, late_entry, popcount
from ilpbridge.cover.keys import add, find
from ilpbridge.learn.patterns.catalogue import Catalogue, span
from ilpbridge.learn.patterns.growing import Workspace, count_variables, is_used_up, split_parts

# The columns of `Menu.groups`, which have a run of steps that take variables of the same types.
FIRST_STEP, END_STEP, N_OLDS, OLD_TYPES = range(4)
# Of `Menu.kinds`. GUARDED is the slot that must hold a number, or -1.
RELATION, FAMILY, GUARDED, SLOT_TYPES = range(4)
# Of a site. The VARIABLES are the parent's, for the step's old ones; then come -1s.
PARENT, STEP, N_VARIABLES, N_PARTS, VARIABLES = range(5)
# The rows of `Menu.about`, which has a column for each variable.
_TYPE, _PART, _IS_GIVEN = range(3)
ANY = 0  # the type that fits all


class Menu(NamedTuple):
    steps: IntRows  # a kind and arguments: head columns, old variables, new ones, and negatives
    groups: IntRows
    kinds: IntRows
    calls: Ints  # the ways in which the modes let a literal be called
    key: Ints
    about: IntRows
    picks: Ints  # a variable for each old one


@kernel
def _call(menu: Menu, literal: Ints, width: int) -> int:
    """Put in `menu.key` what the modes care about in a literal, and look that up."""
    key = menu.key
    key[0], key[1] = menu.kinds[literal[0], RELATION], menu.kinds[literal[0], FAMILY]
    for slot in range(1, len(literal)):
        arg, first = literal[slot], 1
        while literal[first] != arg:
            first += 1
        is_own = arg >= width
        key[1 + slot] = width + 2 * first + menu.about[_IS_GIVEN, arg] if is_own else max(arg, -1)
    return find(menu.calls, key, len(key))


@kernel
def _step_call(menu: Menu, step: int, width: int, given: int) -> int:
    """With a bit for each old variable that is `given`."""
    for arg in menu.steps[step, 1:]:
        if arg >= width:
            menu.about[_IS_GIVEN, arg] = given >> (arg - width) & 1
    return _call(menu, menu.steps[step], width)


@late_entry
def enter_calls(menu: Menu, width: int) -> None:
    for group in range(len(menu.groups)):
        for step in range(menu.groups[group, FIRST_STEP], menu.groups[group, END_STEP]):
            if not _step_call(menu, step, width, (1 << menu.groups[group, N_OLDS]) - 1):
                add(menu.calls, menu.key, len(menu.key), 0, 0)


@kernel
def _describe(menu: Menu, work: Workspace, body: IntRows, literals: Longs) -> int:
    """Note each variable's type and part, and each part's `literals`. Returns how many parts."""
    n_parts, width = split_parts(work, body, literals), len(work.outputs)
    for member in range(len(body) - 1, -1, -1):
        part = 0
        while not literals[part] >> member & 1:
            part += 1
        for slot in range(body.shape[1] - 1, 0, -1):
            if body[member, slot] >= width:
                kind = menu.kinds[body[member, 0], SLOT_TYPES + slot - 1]
                menu.about[_TYPE, body[member, slot]] = kind
                menu.about[_PART, body[member, slot]] = part
    return n_parts


@kernel
def _may_follow(menu: Menu, body: IntRows, part: int, own: int, width: int) -> bool:
    """Whether a part's literals could be called, once the picks in `own` are bound."""
    given = menu.about[_IS_GIVEN]
    for variable in range(count_variables(body, width)):
        given[variable] = 0
    for place in range(len(menu.picks)):
        if own >> place & 1:
            if menu.about[_TYPE, menu.picks[place]] == ANY:
                return False
            given[menu.picks[place]] = 1
    for member in range(len(body)):
        if part >> member & 1:
            is_linked = False
            for arg in body[member, 1:]:
                is_linked |= arg >= width and given[arg] > 0
            if not is_linked or not _call(menu, body[member], width):
                return False
            for arg in body[member, 1:]:
                if arg >= width:
                    given[arg] = 1
    return True


@inlined
def _next_picks(menu: Menu, group: Ints, width: int, n_variables: int, is_first: bool) -> bool:
    """Step to the next choice of different variables of the group's types, if there is one."""
    picks, place = menu.picks, 0 if is_first else group[N_OLDS] - 1
    if group[N_OLDS] == 0:
        return is_first
    if is_first:
        picks[0] = width - 1
    while place >= 0:
        picks[place] += 1
        if picks[place] >= n_variables:
            place -= 1
            continue
        own, wanted = menu.about[_TYPE, picks[place]], group[OLD_TYPES + place]
        fits = own == wanted or own * wanted == ANY
        for earlier in range(place):
            fits &= picks[earlier] != picks[place]
        if fits:
            if place + 1 == group[N_OLDS]:
                return True
            place += 1
            picks[place] = width - 1
    return False


@kernel
def _list(catalogue: Catalogue, work: Workspace, menu: Menu, parent: int, out: IntRows) -> int:
    """Returns how many sites it wrote, or -1 if they do not fit."""
    body, width, n_out = catalogue.rows[span(catalogue, parent)], len(work.outputs), 0
    literals, followers = work.parts[0], work.parts[1]
    n_parts, n_variables = _describe(menu, work, body, literals), count_variables(body, width)
    for index in range(len(menu.groups)):
        group = menu.groups[index]
        n_olds, is_first = group[N_OLDS], True
        while n_olds >= n_parts and _next_picks(menu, group, width, n_variables, is_first):
            is_first, touched = False, 0
            for place in range(n_olds):
                touched |= 1 << menu.about[_PART, menu.picks[place]]
            if popcount(touched) < n_parts:
                continue
            for part in range(n_parts):
                own = 0
                for place in range(n_olds):
                    own |= (menu.about[_PART, menu.picks[place]] == part) << place
                follows = n_parts > 1 and _may_follow(menu, body, literals[part], own, width)
                followers[part] = own * follows
            for step in range(group[FIRST_STEP], group[END_STEP]):
                is_needed = not is_used_up(work.kinds, body, menu.steps[step, 0])
                for own in followers[:n_parts]:
                    if own and _step_call(menu, step, width, (1 << n_olds) - 1 - own):
                        is_needed = False
                if is_needed:
                    if n_out == len(out):
                        return -1
                    site = out[n_out]
                    site[PARENT], site[STEP] = parent, step
                    site[N_VARIABLES], site[N_PARTS] = n_variables, n_parts
                    for place in range(len(menu.picks)):
                        site[VARIABLES + place] = menu.picks[place] if place < n_olds else -1
                    n_out += 1
    return n_out


@late_entry
def list_sites(
    catalogue: Catalogue, work: Workspace, menu: Menu, parents: Longs, out: IntRows
) -> tuple[int, int]:
    """Returns how many parents' sites fitted, and how many those are."""
    n_out = 0
    for done in range(len(parents)):
        n_sites = _list(catalogue, work, menu, parents[done], out[n_out:])
        if n_sites < 0:
            return done, n_out
        n_out += n_sites
    return len(parents), n_out
