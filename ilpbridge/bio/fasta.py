"""FASTA files of proteins or DNA, as people save them."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from Bio.SeqIO.FastaIO import SimpleFastaParser

from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place
from ilpbridge.files import open_text

Kind: TypeAlias = Literal["protein", "dna"]

_FIX = "give a FASTA file, where each sequence follows a line such as `>name`"
_TAGGED = re.compile(r"(?:sp|tr|ref|gb|emb|dbj|gi|lcl|gnl\|[^|]*)\|([^|]+)")
# Gaps, and the numbers and spaces of a sequence pasted from a web page.
# Artemis writes two of the stop codons as `+` and `#`.
_LAYOUT = str.maketrans("+#", "**", f"-.{string.digits}{string.whitespace}\xa0")
_FOREIGN = {"protein": re.compile("[^A-Z]"), "dna": re.compile("[^ACGTNRYKMSWBDHVX]")}
_NUCLEOTIDES = re.compile("[ACGTUN]+")
# A peptide, or an antifreeze protein of alanine and threonine, has no other letters either.
_SURELY_DNA = re.compile("(?=.*A)(?=.*C)(?=.*G).{30,}")


class Record(NamedTuple):
    """`title` is the header line without its `>`."""

    name: str
    title: str
    sequence: str
    place: Place

    @property
    def word(self) -> str:
        """The name as search programs write it."""
        return self.title.split(maxsplit=1)[0]


def short_name(word: str) -> str:
    """`P02185` of `sp|P02185|MYG_PHYMC`, and `Rv0001` of `Rv0001|dnaA|Chromosomal`."""
    tagged = _TAGGED.match(word)
    return tagged[1] if tagged else word.partition("|")[0] or word


def read_fasta(
    paths: Path | Sequence[Path], notify: Notify, kind: Kind = "protein"
) -> dict[str, Record]:
    """The records by name, in order. Sequences are capital letters, with no gap or final `*`."""
    found: dict[str, Record] = {}
    repeated = []
    for path in [paths] if isinstance(paths, Path) else paths:
        for record in _usable(_named(list(_records(path, kind, notify))), path, kind, notify):
            first = found.setdefault(record.name, record)
            if first.sequence != record.sequence:
                problem = f"the name `{record.name}` is also that of the sequence at {first.place}"
                fix = "give each sequence a name of its own; the name ends at the first space"
                raise InputError("duplicate-name", problem, fix, record.place)
            if first is not record:
                repeated.append(record)
    _warn(notify, "duplicate-name", repeated, "is given twice, so the copy is skipped")
    return found


def _records(path: Path, kind: Kind, notify: Notify) -> Iterator[Record]:
    starts: list[int] = []
    skipped: list[int] = []

    def tidied(lines: Iterable[str]) -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            line = line.lstrip("\ufeff \t")  # joined files have a mark at each seam
            if line.startswith(">"):
                starts.append(number)
            elif not line.strip() or line.startswith((";", "#")):
                continue
            if starts:
                yield line
            else:
                skipped.append(number)

    with open_text(path, "FASTA file", _FIX) as file:
        for number, (title, letters) in enumerate(SimpleFastaParser(tidied(file))):
            place = Place(path, starts[number])
            if not title.strip():
                raise InputError("bad-fasta", "this sequence has no name", _FIX, place)
            yield Record("", title.strip(), _residues(letters, kind, place), place)
    if not starts:
        raise InputError("bad-fasta", "no line of this file starts with `>`", _FIX, Place(path))
    if skipped:
        message = "the text above the first `>` line is skipped"
        notify(Diagnostic("warning", "skipped-lines", message, "", Place(path, skipped[0])))


def _residues(letters: str, kind: Kind, place: Place) -> str:
    letters = letters.upper()
    if not letters.isalpha():
        letters = letters.translate(_LAYOUT).rstrip("*").replace("*", "X")
    if kind == "dna":
        letters = letters.replace("U", "T")
    if foreign := _FOREIGN[kind].search(letters):
        what = "an amino acid" if kind == "protein" else "a nucleotide"
        fix = "give DNA here, not protein" if foreign[0] in string.ascii_letters else _FIX
        problem = f"this sequence holds `{foreign[0]}`, which is not {what}"
        raise InputError("bad-fasta", problem, fix, place)
    return letters


def _named(records: list[Record]) -> list[Record]:
    """Where the part before a `|` is a species, as in `ecoli|b0001`, names are kept whole."""
    words = [record.word for record in records]
    short = {word: short_name(word) for word in words}
    counts = Counter(short.values())
    names = (short[word] if counts[short[word]] == 1 else word for word in words)
    return [Record(name, *record[1:]) for name, record in zip(names, records, strict=True)]


def _usable(records: list[Record], path: Path, kind: Kind, notify: Notify) -> list[Record]:
    filled = [record for record in records if record.sequence]
    if not filled:
        raise InputError("bad-fasta", "this file has names but no sequences", _FIX, Place(path))
    empty = [record for record in records if not record.sequence]
    _warn(notify, "empty-sequence", empty, "has no sequence, so it is skipped")
    if kind == "dna":
        return filled
    suspects = [record for record in filled if _NUCLEOTIDES.fullmatch(record.sequence)]
    if 2 * len(suspects) > len(filled):
        problem = f"`{suspects[0].name}` is DNA or RNA, but proteins are needed here"
        fix = "translate the genes, or download the proteins (often a `.faa` file)"
        raise InputError("dna-as-protein", problem, fix, suspects[0].place)
    dna = [record for record in suspects if _SURELY_DNA.match(record.sequence)]
    _warn(notify, "dna-as-protein", dna, "is DNA or RNA, not protein, so it is skipped")
    left_out = set(dna)
    return [record for record in filled if record not in left_out] if dna else filled


def _warn(notify: Notify, code: str, records: list[Record], what: str) -> None:
    if records:
        more = f"; so are {len(records) - 1:,} more" * (len(records) > 1)
        notify(
            Diagnostic("warning", code, f"`{records[0].name}` {what}{more}", "", records[0].place)
        )
