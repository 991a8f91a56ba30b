"""Files of any accepted kind as chains, and the labels that a table has beside them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ilpbridge.bio.scop import SID, Scop, as_sccs
from ilpbridge.bio.secondary import Chain, checked_chain, is_secondary, read_secondary
from ilpbridge.diagnostics import InputError, Notify, Place
from ilpbridge.files import read_start
from ilpbridge.task.tables.read import read_tables
from ilpbridge.task.tables.table import Table

_KINDS = (
    "give a table of sequences and DSSP strings, the PDB's `ss.txt`, or DSSP, PDB or mmCIF files"
)
_SUFFIX = re.compile(r"\.(pdb\d*|ent|cif|mmcif|dssp)(\.gz)?$", re.IGNORECASE)
_CIF = re.compile(r"(?:\s*#.*\n)*\s*data_")
_PDB = re.compile(r"^(?:HEADER|ATOM  |HETATM|REMARK|CRYST1|MODEL ) ", re.MULTILINE)
# Each column's names, the likeliest first.
_COLUMNS = {
    "identifiers": ("sid", "domain", "domainid", "id", "name"),
    "sequences": ("sequence", "seq"),
    "DSSP strings": ("dssp", "secstr", "ss", "ss8", "sst8", "secondarystructure", "ss3", "sst3"),
    "labels": ("sccs", "fold", "scop", "label"),
}


def files_in(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the structures and DSSP files in it, at any depth."""
    found = []
    for path in paths:
        own = [path]
        if path.is_dir():
            own = sorted(x for x in path.rglob("[!.]*") if _SUFFIX.search(x.name) and x.is_file())
        if not own:
            problem = "this folder holds no `.pdb`, `.ent`, `.cif` or `.dssp` file"
            raise InputError("no-domains", problem, _KINDS, Place(path))
        found += own
    return list(dict.fromkeys(found))


def read_chains(path: Path, scop: Scop, notify: Notify) -> Iterator[Chain]:
    """A table's labels are added to `scop`. A file that is named after a domain is one chain."""
    start = read_start(path, "file of domains", f"check the path, and {_KINDS}")
    if is_secondary(start):
        chains = read_secondary(path)
    elif (is_cif := bool(_CIF.match(start))) or _PDB.search(start):
        from ilpbridge.bio.folds.structures import read_structure  # its library is slow to import

        chains = read_structure(path, is_cif=is_cif)
    elif start.lstrip().startswith(">"):
        problem = "this FASTA file has sequences, but no secondary structure"
        fix = f"{_KINDS}; ASTRAL's headers go after `--labels`"
        raise InputError("no-domains", problem, fix, Place(path))
    else:
        return _from_table(read_tables(path, notify)[0], scop)
    stem = _SUFFIX.sub("", path.name)
    return iter([joined(stem, list(chains))]) if SID.fullmatch(stem) else chains


def joined(name: str, pieces: list[Chain]) -> Chain:
    """One after another, as in a domain that has several segments."""
    sequence, states = (
        "".join(getattr(x, text) for x in pieces) for text in ("sequence", "states")
    )
    points = [each.alpha_carbons for each in pieces if each.alpha_carbons is not None]
    chain = Chain(name, sequence, states)
    return replace(chain, alpha_carbons=np.vstack(points)) if len(points) == len(pieces) else chain


def _from_table(table: Table, scop: Scop) -> Iterator[Chain]:
    headings = {re.sub(r"[\W_]", "", name.lower()): name for name in table.columns}
    columns = []
    for what, names in _COLUMNS.items():
        if cells := next((table.columns[headings[x]] for x in names if x in headings), None):
            columns.append([each or "" for each in cells.spread(cells.values)])
        elif what == "labels":
            columns.append([""] * table.n_rows)
        else:
            problem = f"this table has no column of {what}"
            fix = f"head it `{names[0]}`. Its columns are {', '.join(list(table.columns)[:12])}"
            raise InputError("missing-column", problem, fix, table.place())
    for row, (name, sequence, states, label) in enumerate(zip(*columns, strict=True)):
        try:  # finding a row's line is slow, so it waits for a fault
            if not name:
                raise InputError("bad-table", "this row has no identifier", "name each domain")
            chain = checked_chain(name, sequence, states, None)
            if label:
                scop.add(name, checked_sccs(label))
        except InputError as error:
            fault = error.diagnostic
            raise InputError(fault.code, fault.message, fault.help, table.place(row)) from None
        yield chain


def checked_sccs(text: str) -> str:
    if (sccs := as_sccs(text.strip())) is None:
        fix = "write SCOP's class and fold, as in `a.1`, or a whole sccs, as in `a.1.1.2`"
        raise InputError("bad-labels", f"`{text}` is not a SCOP fold", fix)
    return sccs
