"""Chains cut into SCOP's domains, each with its fold."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ilpbridge.bio.folds.reading import joined, read_chains
from ilpbridge.bio.run import Run
from ilpbridge.bio.scop import SID, Scop, level_of
from ilpbridge.bio.secondary import Chain
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place

MOST_RESIDUES = 50_000
_SEGMENT = re.compile(r"(?:(\w*):)?(?:(-?\d{1,9})[A-Za-z]?-(-?\d{1,9})[A-Za-z]?)?")


@dataclass(frozen=True, slots=True)
class Domain:
    """`fold` is like `a.1`, or empty if it is not known."""

    chain: Chain
    fold: str = ""

    @property
    def name(self) -> str:
        return self.chain.name


def read_domains(paths: Sequence[Path], scop: Scop, run: Run) -> list[Domain]:
    """In order of name. A chain that holds none of SCOP's domains is kept whole, with no fold."""
    chains = _chains(paths, scop, run)
    found = {key: chain for key, chain in chains.items() if chain.name.lower() in scop.sccs}
    entries: dict[str, dict[str, Chain]] = defaultdict(dict)
    for key, chain in chains.items():
        if key not in found:
            entry, _, letter = chain.name.partition(":")
            entries[entry.lower()][letter] = chain
    used, uncut = set(), []
    for sid in scop.sccs if entries else ():
        entry, region = scop.regions.get(sid) or _implied_region(sid)
        segments = _segments(region, entries[entry]) if entry in entries else []
        if sid in found or not segments:
            continue
        if any(span and chain.numbers is None for chain, span in segments):
            uncut.append(sid)
        elif (domain := joined(sid, [_cut(*each) for each in segments])).sequence:
            found[sid] = domain
            used |= {_key(chain.name) for chain, _ in segments}
    if uncut:
        message = f"{len(uncut):,} of the labelled domains, such as `{uncut[0]}`, are left out:"
        message += " they are parts of chains, and `ss.txt` has no residue numbers to cut them by"
        fix = "give their DSSP, PDB or mmCIF files"
        run.notify(Diagnostic("note", "uncut-domains", message, fix))
    kept = {key: chain for key, chain in chains.items() if key not in used} | found
    return [Domain(kept[key], level_of(scop.sccs.get(key.lower(), ""), 2)) for key in sorted(kept)]


def _key(name: str) -> str:
    """An entry's chains may differ only in letter case."""
    entry, colon, letter = name.partition(":")
    return entry.lower() + colon + letter


def _chains(paths: Sequence[Path], scop: Scop, run: Run) -> dict[str, Chain]:
    """One entry may come in several formats, but a name never stands for two proteins."""
    chains: dict[str, Chain] = {}
    repeated = []
    for number, path in enumerate(paths):
        run.observer.stage("Reading domains", number, len(paths))
        for chain in read_chains(path, scop, run.notify):
            first = chains.setdefault(_key(chain.name), chain)
            if len(chain.sequence) > MOST_RESIDUES:
                problem = f"`{chain.name}` has over {MOST_RESIDUES:,} residues"
                raise InputError("domain-too-large", problem, "cut it into domains", Place(path))
            if first.sequence != chain.sequence:
                problem = f"`{chain.name}` is given twice, with different sequences"
                fix = "leave one out, or give each a name of its own"
                raise InputError("duplicate-name", problem, fix, Place(path))
            repeated += [chain.name] * (first is not chain)
    if repeated:
        message = f"{len(repeated):,} of the chains, such as `{repeated[0]}`, are given again;"
        run.notify(Diagnostic("note", "duplicate-name", f"{message} the first of each is used"))
    if not chains:
        raise InputError(
            "no-domains", "there are no domains here", "add a row for each", Place(paths[0])
        )
    return chains


def _implied_region(sid: str) -> tuple[str, str]:
    """An identifier such as `d1hlba_` says that its domain is all of chain A of 1HLB."""
    if not (SID.fullmatch(sid) and sid.endswith("_")):
        return "", ""
    return sid[1:5], "-" if sid[5] == "_" else f"{sid[5].upper()}:"


def _segments(region: str, chains: dict[str, Chain]) -> list[tuple[Chain, range | None]]:
    """None, unless every one is there. Old releases name no chain if an entry has just one."""
    found = []
    for text in region.split(","):
        if not (parts := _SEGMENT.fullmatch("" if text == "-" else text)):
            return []
        letter, first, last = parts.groups()
        chain = chains.get(letter or (next(iter(chains)) if len(chains) == 1 else ""))
        if chain is None:
            return []
        found.append((chain, range(int(first), int(last) + 1) if first else None))
    return found


def _cut(chain: Chain, span: range | None) -> Chain:
    if span is None or chain.numbers is None or chain.alpha_carbons is None:
        return chain
    kept = np.flatnonzero((chain.numbers >= span.start) & (chain.numbers < span.stop))
    sequence, states = ("".join(text[n] for n in kept) for text in (chain.sequence, chain.states))
    return replace(chain, sequence=sequence, states=states, alpha_carbons=chain.alpha_carbons[kept])


def check_labelled(domains: Sequence[Domain], scop: Scop, notify: Notify) -> None:
    unlabelled = [each.name for each in domains if not each.fold]
    if len(unlabelled) < len(domains):
        if unlabelled:
            message = f"{len(unlabelled):,} of the {len(domains):,} domains and chains, such as"
            message += f" `{unlabelled[0]}`, have no label and are left out"
            notify(Diagnostic("note", "unlabelled", message, "`--classify` gives them a fold"))
        return
    if not scop.sccs:
        fix = "give the table a column `sccs`, or add `--labels` with SCOP's `dir.cla`"
        raise InputError("no-labels", "no domain has a fold to learn from", fix)
    problem = "the domains and the labels share no identifier: the domains are named like"
    problem += f" `{domains[0].name}`, and the labels like `{next(iter(scop.sccs))}`"
    fix = "give labels for these entries; `dir.cla` also says which part of a chain a domain is"
    raise InputError("no-shared-identifiers", problem, fix)
