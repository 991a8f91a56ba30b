"""Which folds are learned, and from which domains."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ilpbridge.bio.folds import names
from ilpbridge.bio.folds.domains import Domain
from ilpbridge.bio.folds.reading import checked_sccs
from ilpbridge.bio.scop import level_of
from ilpbridge.diagnostics import Diagnostic, InputError, Notify

LEAST_DOMAINS = 5
_WORD = 6  # residues; sharing half of these takes about 90% identity


class Sample(NamedTuple):
    """A fold's domains, and as many from the other folds of its class."""

    fold: str
    name: str
    positives: list[Domain]
    negatives: list[Domain]

    @property
    def domains(self) -> list[Domain]:
        return [*self.positives, *self.negatives]


def without_copies(domains: Sequence[Domain], notify: Notify) -> list[Domain]:
    """The first of each protein in a fold. A held-out copy or mutant would be no test."""
    kept, copies = [], []
    owners: dict[str, dict[str, int]] = defaultdict(dict)
    for number, domain in enumerate(domains):
        sequence, own = domain.chain.sequence, owners[domain.fold]
        words = {sequence[start : start + _WORD] for start in range(len(sequence) - _WORD + 1)}
        shared = Counter(map(own.__getitem__, words & own.keys()))
        if 2 * max(shared.values(), default=0) > len(sequence):
            copies.append(domain.name)
        else:
            kept.append(domain)
            own |= dict.fromkeys(words, number)
    if copies:
        message = f"{len(copies):,} of the domains, such as `{copies[0]}`, are left out: they have"
        message += " nearly the sequence of another in their fold, which would flatter the rules"
        notify(Diagnostic("note", "redundant-domains", message))
    return kept


def choose_folds(
    domains: Sequence[Domain], asked: Sequence[str], top: int, notify: Notify
) -> list[str]:
    """Those asked for, and the `top` largest of each of classes a to d."""
    sizes = Counter(each.fold for each in domains if each.fold)
    in_class = Counter(each.fold[0] for each in domains if each.fold)

    def lack(fold: str) -> str:
        if sizes[fold] < LEAST_DOMAINS:
            return f"fold {fold} has too few domains: {sizes[fold]}"
        if (n_others := in_class[fold[0]] - sizes[fold]) < LEAST_DOMAINS:
            return f"fold {fold} has too few domains of its class to be told from: {n_others}"
        return ""

    ranked = sorted(sizes, key=lambda fold: (-sizes[fold], fold[0], int(fold[2:])))
    largest = ", ".join(f"{fold} ({sizes[fold]:,})" for fold in ranked[:5])
    fix = f"learning needs at least {LEAST_DOMAINS}. The largest folds here are {largest}"
    chosen = [level_of(checked_sccs(each), 2) for each in asked]
    best = [x for own in names.CLASSES for x in [fold for fold in ranked if fold[0] == own][:top]]
    usable = [fold for fold in best if not lack(fold)]
    if problem := next(filter(None, map(lack, chosen if chosen or usable else best)), ""):
        raise InputError("too-few-domains", problem, fix)
    if not chosen and not usable:
        problem, fix = "no domain is of classes a to d", f"name a fold: `--fold {ranked[0]}`"
        raise InputError("too-few-domains", problem, fix)
    if left_out := [fold for fold in best if fold not in usable]:
        message = f"left out for want of {LEAST_DOMAINS} domains, and as many others of their class"
        notify(Diagnostic("note", "too-few-domains", f"{message}: {', '.join(left_out)}"))
    return list(dict.fromkeys([*chosen, *usable]))


def draw_samples(
    domains: Sequence[Domain], folds: Sequence[str], titles: Mapping[str, str], seed: int
) -> list[Sample]:
    """A fold's sample does not depend on which other folds are asked for."""
    titles = {fold: titles.get(fold) or names.FOLDS.get(fold, fold) for fold in folds}
    n_named, samples = Counter(titles.values()), []
    for fold, title in titles.items():
        own = [each for each in domains if each.fold == fold]
        others = [each for each in domains if each.fold[:1] == fold[0] and each.fold != fold]
        drawn = random.Random(f"{seed} {fold}").sample(others, min(len(own), len(others)))
        name = title if n_named[title] == 1 else f"{title} {fold}"
        samples.append(Sample(fold, name, own, drawn))
    return samples
