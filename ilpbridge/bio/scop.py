"""SCOP's classification, from `dir.cla`, `dir.des`, ASTRAL's headers or a plain table."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import open_text

SID = re.compile(r"[deg]\d\w{3}[\w.]\w", re.IGNORECASE)
_CHAIN = re.compile(r"\d\w{3}:\w+")
_SCCS = re.compile(r"[a-l](?:\.\d{1,9}){1,3}", re.IGNORECASE)
_CELL = re.compile(r'[^\s,;|">]+')
_DESCRIPTION = re.compile(r"\d+\s+(cl|cf|sf|fa|dm|sp|px)\s+(\S+)\s+(\S+)\s+(.*)")
_CLASSIFICATION = re.compile(r"(\S+)\s+(\w{4})\s+(\S+)\s+(\S+)\s+\d+\s+\w\w=.*")
_ASTRAL = re.compile(r">\s*([deg](\d\w{3})\S\S)\s+(\S+)\s+\(([^)]+)\).*")
_FORMS = "give SCOP's `dir.cla` or `dir.des`, ASTRAL's FASTA, or lines like `d1hlba_ a.1.1.2`"


def level_of(sccs: str, n_fields: int) -> str:
    """1 gives the class, 2 the fold, 3 the superfamily and 4 the family."""
    return ".".join(sccs.split(".")[:n_fields])


def as_sccs(text: str) -> str | None:
    """The text in lower case, if it names a fold or something within one."""
    return text.lower() if _SCCS.fullmatch(text) else None


@dataclass(slots=True)
class Scop:
    """`sccs` and `regions` are by a domain's identifier in lower case, and `names` by sccs.

    A region is a PDB entry and SCOP's text for the residues: `("1ebf", "A:2-150,A:341-359")`.
    """

    sccs: dict[str, str] = field(default_factory=dict)
    regions: dict[str, tuple[str, str]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)

    def add(self, sid: str, sccs: str, place: Place | None = None) -> None:
        known = self.sccs.setdefault(sid.lower(), sccs)
        if not (f"{known}.".startswith(f"{sccs}.") or sccs.startswith(f"{known}.")):
            problem = f"`{sid}` is classified both as {known} and as {sccs}"
            raise InputError("bad-labels", problem, "use the files of one release of SCOP", place)


def read_scop(paths: Iterable[Path]) -> Scop:
    """What the files say together. Each must say something."""
    scop = Scop()
    for path in paths:
        with open_text(path, "file of SCOP labels", _FORMS) as file:
            n_read = sum(
                _read_line(scop, line.strip(), Place(path, number))
                for number, line in enumerate(file, 1)
            )
        if not n_read:
            raise InputError("bad-labels", "this file holds no SCOP labels", _FORMS, Place(path))
    return scop


def _read_line(scop: Scop, line: str, place: Place) -> bool:
    """Whether it held a label or a name. Comments, headings and sequences hold none."""
    if line.isalpha() or line.startswith("#"):
        return False
    if found := _DESCRIPTION.fullmatch(line):
        level, sccs, sid, text = found.groups()
        if level in ("cf", "sf", "fa"):
            scop.names[sccs] = text
        if level != "px":
            return True
        entry, _, residues = text.partition(" ")
    elif found := _CLASSIFICATION.fullmatch(line):
        sid, entry, residues, sccs = found.groups()
    elif found := _ASTRAL.fullmatch(line):
        sid, entry, sccs, residues = found.groups()
    else:
        return _read_row(scop, line, place)
    if label := as_sccs(sccs):
        scop.add(sid, label, place)
        scop.regions[sid.lower()] = entry.lower(), residues
    return bool(label)


def _read_row(scop: Scop, line: str, place: Place) -> bool:
    """An identifier and its sccs, or an sccs and then its name."""
    cells = list(_CELL.finditer(line))
    if len(cells) < 2:
        return False
    if as_sccs(cells[0][0]) and (SID.fullmatch(cells[1][0]) or _CHAIN.fullmatch(cells[1][0])):
        cells[:2] = cells[1], cells[0]
    if sccs := as_sccs(cells[0][0]):
        scop.names[sccs] = line[cells[1].start() :].rstrip('",;\t ')
    elif sccs := as_sccs(cells[1][0]):
        scop.add(cells[0][0], sccs, place)
    elif len(cells[1][0]) == 4 and cells[0][0][1:5] == cells[1][0]:  # a domain and its entry
        problem = "this line of `dir.cla` is cut short"
        raise InputError("truncated-file", problem, "download the file again", place)
    return bool(sccs)
