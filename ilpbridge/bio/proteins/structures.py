"""Secondary structure that the user supplies, as PSIPRED's or DSSP's files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ilpbridge.bio.secondary import Chain, checked_chain, is_secondary, read_secondary, three_states
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import read_start, read_text
from ilpbridge.task.tables.options import unzipped

_WHAT = "file of secondary structure"
_FIX = "give PSIPRED's `.ss2` or `.horiz` files, DSSP's output, or the PDB's `ss.txt`"
_SS2_ROW = re.compile(r"^ *\d+\s+([A-Za-z])\s+([HEC])(?:\s+[\d.]+){3}\s*$", re.MULTILINE)


def read_structures(paths: Sequence[Path], sequences: Mapping[str, str]) -> dict[str, str]:
    """`H`, `E` and `C` by protein. A chain is known by its sequence, its name or its file's name.

    A folder stands for its files.
    """
    by_sequence, by_name = {}, {}
    for path in (file for each in paths for file in _files(each)):
        chains = list(_chains(path))
        for chain in chains:
            states = by_sequence[chain.sequence] = three_states(chain.states)
            by_name[_key(chain.name)] = states
            if len(chains) == 1:
                by_name[_key(unzipped(path).stem)] = states
    found = {
        name: states
        for name, sequence in sequences.items()
        if (states := by_sequence.get(sequence) or by_name.get(_key(name), ""))
    }
    if paths and not found:
        problem = "no chain here has the sequence or the name of one of the proteins"
        fix = "name each file for its protein, as in `P02185.ss2`"
        raise InputError("unmatched-structures", problem, fix, Place(paths[0]))
    return found


def _files(path: Path) -> list[Path]:
    return sorted(path.glob("[!.]*")) if path.is_dir() else [path]


def _key(name: str) -> str:
    return re.sub("[:_]", "", name).lower()


def _chains(path: Path) -> Iterator[Chain]:
    start = read_start(path, _WHAT, _FIX)
    if is_secondary(start):
        yield from read_secondary(path)
        return
    text = read_text(path, _WHAT, _FIX)
    if rows := _SS2_ROW.findall(text):
        residues, states = ("".join(each) for each in zip(*rows, strict=True))
    else:
        residues, states = (
            "".join(re.findall(rf"^ *{label}: *(\w+)", text, re.MULTILINE))
            for label in ("AA", "Pred")
        )
    if not residues:
        raise InputError("bad-dssp", "this file holds no secondary structure", _FIX, Place(path))
    yield checked_chain(unzipped(path).stem, residues, states, Place(path))
