"""Genes' functional classes, in a tree or a DAG, from any of the files in `class_files.py`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ilpbridge.bio.class_files import Contents, Names, read_contents
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place, some
from ilpbridge.logic.hierarchy import Hierarchy, Members
from ilpbridge.task.targets import build_hierarchy, members_of

_GO_ROOTS = ("GO:0003674", "GO:0008150", "GO:0005575")
_PATH = re.compile(r"(\d+(?:[./]\d+)*)[./]n?\d+")  # FunCat, EC and the like
_UNASSIGNED = re.compile(
    r"(conserved |function )?(hypothetical|unknown|unclassified|unassigned)s?"
    r"( proteins?| function)?|classification not yet clear-cut|9[89]",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Annotation:
    """`members` is by gene and class, and holds each class's ancestors too.

    The hierarchy has the classes in use. It leaves out GO's roots, and top classes such as
    "unknowns", so a gene with only those has none. `unmatched` are the files' other genes.
    """

    hierarchy: Hierarchy
    titles: tuple[str, ...]
    members: Members
    unmatched: tuple[str, ...] = ()
    n_matched: int = 0

    @cached_property
    def levels(self) -> np.ndarray:
        """For each class, 1 at the top, and else one more than its highest parent's."""
        levels: list[int] = []
        for parents in self.hierarchy.parents:
            levels.append(1 + min((levels[each] for each in parents), default=0))
        return np.array(levels, dtype=np.int64)

    @cached_property
    def labels(self) -> list[str]:
        """Each class's identifier with its title, since titles need not differ."""
        pairs = zip(self.hierarchy.names, self.titles, strict=True)
        return [name if name == title else f"{name} {title}" for name, title in pairs]


def read_annotation(
    paths: Sequence[Path],
    genes: Sequence[Sequence[str]],
    notify: Notify,
    aspect: str | None = None,
    fasta: Path | None = None,
) -> Annotation:
    """Each of `genes` is all the names of one gene, which are matched in any letter case.

    The files may come in any order. An `aspect`, such as `molecular_function`, is a part of GO.
    If they assign no class, the headers of `fasta` may.
    """
    files = {path: read_contents(path) for path in paths}
    if fasta and not any(each.genes for each in files.values()):
        files[fasta] = read_contents(fasta)
    known = Contents()
    for each in files.values():
        known.parents |= each.parents
        known.titles |= each.titles
        known.aspects |= each.aspects
        known.renamed |= each.renamed
    if not any(each.genes for each in files.values()):
        problem = f"no gene is given a class in {some([path.name for path in paths])}"
        fix = "add the file that does, such as a GAF file or a table of `gene,class`"
        raise InputError("bad-classes", problem, fix, Place(paths[0]))
    rows: list[set[str]] = [set() for _ in genes]
    unmatched = []
    for path, each in files.items():
        matches = _matches(list(each.genes), genes)
        if each.genes and not matches:
            theirs, ours = (some([names[0] for names in own]) for own in (each.genes, genes))
            problem = f"none of the genes in this file, such as {theirs}, is among {ours}"
            fix = "check that the files are of one organism, and name the genes alike"
            raise InputError("no-match", problem, fix, Place(path))
        for names, gene in matches.items():
            rows[gene].update(known.renamed.get(name, name) for name in each.genes[names])
        unmatched += [names[0] for names in each.genes if names not in matches]
    used = _usable(set().union(*rows), known, aspect, notify)
    links = [(name, each) for name in _with_ancestors(used, known) for each in _above(name, known)]
    hierarchy = build_hierarchy(used, links)
    return Annotation(
        hierarchy,
        tuple(known.titles.get(name, name) for name in hierarchy.names),
        members_of([list(row & used) for row in rows], hierarchy),
        tuple(dict.fromkeys(unmatched)),
        sum(map(bool, rows)),
    )


def _matches(records: list[Names], genes: Sequence[Sequence[str]]) -> dict[Names, int]:
    """A name that two genes share names neither. A synonym never takes a gene from its owner."""
    pairs = {(name.casefold(), gene) for gene, names in enumerate(genes) for name in names if name}
    counts = Counter(name for name, _ in pairs)
    owners = {name: gene for name, gene in pairs if counts[name] == 1}
    owners |= {names[0].casefold(): gene for gene, names in enumerate(genes)}
    found: dict[Names, int] = {}
    claims: dict[int, str] = {}
    place = 0
    while records:
        taken = dict(claims)
        for names in records:
            gene, own = owners.get(names[place].casefold()), names[0].casefold()
            if gene is not None and taken.get(gene, own) == own:
                found[names], claims[gene] = gene, own
        place += 1
        records = [names for names in records if place < len(names) and names not in found]
    return found


def _above(name: str, known: Contents) -> list[str]:
    path = None if name in known.parents else _PATH.fullmatch(name)
    parents = [path[1]] if path else known.parents.get(name, [])
    return [each for each in parents if each not in _GO_ROOTS]


def _with_ancestors(names: set[str], known: Contents) -> set[str]:
    found, queue = set(names), list(names)
    while queue:
        new = set(_above(queue.pop(), known)) - found
        found |= new
        queue += new
    return found


def _usable(names: set[str], known: Contents, aspect: str | None, notify: Notify) -> set[str]:
    """Those that say something, are of the aspect, and can be placed in the ontology."""
    terms = {name for name in names if name.startswith("GO:")} - set(_GO_ROOTS)
    wanted = {name for name in terms if not aspect or known.aspects.get(name, aspect) == aspect}
    if any(name.startswith("GO:") for name in known.parents):
        if lost := sorted(wanted - known.parents.keys()):
            message = f"{len(lost):,} GO terms, such as {some(lost)}, are not in the OBO file"
            fix = "they are left out; use an OBO file of the same date as the annotations"
            notify(Diagnostic("warning", "unknown-terms", message, fix))
        wanted &= known.parents.keys()
    elif terms - known.titles.keys():
        message = "without an OBO file, GO terms have no names and no hierarchy"
        notify(Diagnostic("warning", "no-ontology", message, "add `go-basic.obo` to the files"))
    return wanted | {
        name
        for name in names - terms - set(_GO_ROOTS)
        if _above(name, known) or not _UNASSIGNED.fullmatch(known.titles.get(name, name))
    }
