"""Sequences with their observed secondary structure, from the PDB's `ss.txt` or DSSP's output."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import open_text

_SS_HEADER = re.compile(r">\s*(\S+):(sequence|secstr|disorder)\s*", re.IGNORECASE)
_DSSP_TABLE = "#  RESIDUE AA STRUCTURE"
_DSSP_TOTAL = "TOTAL NUMBER OF RESIDUES"
_COILS = str.maketrans(" \xa0-.~_L", "CCCCCCC")
_NO_STATE = re.compile(r"[^HGIEBTSPC]")
_NO_RESIDUE = re.compile(r"[^A-Z]")
_THREE_STATES = str.maketrans("GIBTSP", "HHECCC")
_FETCH_AGAIN = "download or make it again"


@dataclass(frozen=True, slots=True, eq=False)
class Chain:
    """`states` has DSSP's letter for each residue, with `C` for coil.

    `name` is like `1HLB:A`. Some files also give the authors' residue `numbers`, and the
    `alpha_carbons` in ångströms.
    """

    name: str
    sequence: str
    states: str
    numbers: NDArray[np.int64] | None = None
    alpha_carbons: NDArray[np.float64] | None = None


def three_states(states: str) -> str:
    """`H`, `E` or `C`, by the usual reduction: HGI are helix, and EB strand."""
    return states.translate(_THREE_STATES)


def checked_chain(name: str, sequence: str, states: str, place: Place | None) -> Chain:
    """In either letter case, and with any of the usual marks for coil."""
    sequence, states = sequence.upper(), states.upper().translate(_COILS)
    if odd := _NO_RESIDUE.search(sequence):
        problem = f"the sequence of `{name}` holds `{odd[0]}`, at position {odd.end()}"
        raise InputError("bad-sequence", problem, "give one letter for each residue", place)
    if odd := _NO_STATE.search(states):
        problem = f"the DSSP string of `{name}` holds `{odd[0]}`, at position {odd.end()}"
        raise InputError("bad-dssp", problem, "use H, G, I, E, B, T, S, P, and C for coil", place)
    if len(states) != len(sequence) or not sequence:
        problem = f"`{name}` has {len(sequence):,} residues, but its DSSP string has"
        fix = "give one state for each residue; where coil is a space, none may be trimmed."
        fix += " If this is the last record, the file may be cut short"
        raise InputError("dssp-length", f"{problem} {len(states):,} states", fix, place)
    return Chain(name, sequence, states)


def is_secondary(start: str) -> bool:
    """Whether a file that starts with this text is for `read_secondary`."""
    first = start.lstrip().partition("\n")[0]
    return bool(_SS_HEADER.fullmatch(first)) or first.startswith("====") or _DSSP_TABLE in start


def read_secondary(path: Path) -> Iterator[Chain]:
    """The chains of either kind of file, one at a time."""
    with open_text(
        path, "file of secondary structure", f"check the path, or {_FETCH_AGAIN}"
    ) as file:
        lines = ((number, line.rstrip("\n")) for number, line in enumerate(file, 1))
        first = next((each for each in lines if each[1].strip()), None)
        if first is None:
            raise InputError("bad-dssp", "this file is empty", _FETCH_AGAIN, Place(path))
        read = _from_ss if first[1].startswith(">") else _from_dssp
        yield from read(itertools.chain([first], lines), path)


def _ss_records(
    lines: Iterable[tuple[int, str]], path: Path
) -> Iterator[tuple[str, str, list[str], int]]:
    """Name, kind, lines and place. A FASTA reader would drop the spaces, which mean coil."""
    name, kind, start = "", "", 0
    pieces: list[str] = []
    for number, line in lines:
        if not line.startswith(">"):
            pieces.append(line)
            continue
        if name:
            yield name, kind, pieces, start
        if not (header := _SS_HEADER.fullmatch(line)):
            fix = "headers are like `>1HLB:A:sequence` and `>1HLB:A:secstr`"
            raise InputError("bad-dssp", "this is no header of `ss.txt`", fix, Place(path, number))
        name, kind, start, pieces = header[1], header[2].lower(), number, []
    yield name, kind, pieces, start


def _from_ss(lines: Iterable[tuple[int, str]], path: Path) -> Iterator[Chain]:
    records = (each for each in _ss_records(lines, path) if each[1] != "disorder")
    for name, kind, sequence, line in records:
        other, other_kind, states, states_line = next(records, ("", "", [""], 0))
        if (kind, other, other_kind) != ("sequence", name, "secstr"):
            problem = (
                f"`{name}` lacks its `{'secstr' if kind == 'sequence' else 'sequence'}` record"
            )
            fix = f"the file may be cut short: {_FETCH_AGAIN}"
            raise InputError("truncated-file", problem, fix, Place(path, line))
        widths = [len(each.strip()) for each in sequence]
        if sum(map(len, states)) > sum(widths):  # spaces may have been added to the lines' ends
            pairs = zip(states, itertools.chain(widths, itertools.repeat(0)), strict=False)
            states = [text[:width] + text[width:].rstrip() for text, width in pairs]
        residues = "".join(each.strip() for each in sequence)
        yield checked_chain(name, residues, "".join(states), Place(path, states_line))


def _from_dssp(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[Chain]:
    """Biopython's reader leaves out the coordinates, and takes a cut file for a whole one."""
    entry, total = path.name.partition(".")[0], ""
    for _, line in lines:
        if line.startswith("HEADER"):
            entry = line[62:66].strip() or entry
        elif _DSSP_TOTAL in line:
            total = line[:5].strip()
        elif _DSSP_TABLE in line:
            break
    else:
        problem = "this is neither the PDB's `ss.txt` nor a whole DSSP file"
        raise InputError("truncated-file", problem, _FETCH_AGAIN, Place(path))
    width = len(line.partition("Z-CA")[0]) + len("Z-CA")
    chains: dict[str, list[tuple[int, str, str, list[float]]]] = {}
    for number, line in lines:
        if line.strip() and line[13:14] != "!":  # which marks a break in the chain
            row = _dssp_row(line, width, Place(path, number))
            chains.setdefault(line[11].strip(), []).append(row)
    n_residues = sum(map(len, chains.values()))
    if not n_residues or (total.isdecimal() and n_residues < int(total)):
        problem = f"this file is cut short: it lists {n_residues:,} of its {total or 0} residues"
        raise InputError("truncated-file", problem, _FETCH_AGAIN, Place(path))
    for letter, rows in chains.items():
        numbers, residues, states, points = zip(*rows, strict=True)
        chain = checked_chain(f"{entry}:{letter}", "".join(residues), "".join(states), Place(path))
        yield Chain(chain.name, chain.sequence, chain.states, np.array(numbers), np.array(points))


def _dssp_row(line: str, width: int, place: Place) -> tuple[int, str, str, list[float]]:
    try:
        point = [float(line[end - 7 : end]) for end in (width - 14, width - 7, width)]
        # A cysteine in a disulphide bridge is a lower-case letter.
        return int(line[5:10]), "C" if line[13].islower() else line[13], line[16], point
    except ValueError:
        problem = "this line is cut short, or is not a residue as DSSP writes it"
        raise InputError("truncated-file", problem, _FETCH_AGAIN, place) from None
