"""Keywords, description words, lineage, GO terms and references, from UniProt's files."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from Bio import SwissProt

from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place
from ilpbridge.files import open_text, read_start
from ilpbridge.task.tables.names import fold
from ilpbridge.task.tables.read import read_tables

# A predicate with its values as the file has them, which are split only for the proteins in use.
Entry: TypeAlias = list[tuple[str, str]]

ANNOTATED = ("keyword", "description", "mnemonic", "lineage", "go", "db_ref")
_FIX = "give Swiss-Prot's flat file, or a UniProt table with the column `Entry`"
# These would give away the structural classification. InterPro has SUPFAM's classes among its own.
_STRUCTURAL = frozenset(
    ("scop", "scope", "supfam", "superfamily", "gene3d", "cath", "funfam", "ecod", "interpro")
)
_FAMILIES = ("pfam", "prosite", "prints", "smart", "panther", "hamap", "cdd", "ncbifam", "pirsf")
_COLUMNS = {
    "keywords?": "keyword",
    "proteinnames?|description": "description",
    "entryname": "mnemonic",
    "(taxonomic)?lineage(all)?": "lineage",
    "geneontology.*|go(ids?|terms?)?": "go",
    "ec(number)?": "ec",
}
_KEYS = ("entry", "accession", "primaryaccession")
_FLAT_CODES = ("ID ", "AC ", "DE ", "OC ", "DR ", "KW ", "//")
_NO_DESCRIPTION = re.compile(
    r"\{[^{}]*\}|\b(?:(?:RecName|AltName|SubName|Flags|Contains|Includes):|\w+=)"
)
_WORD = re.compile(r"[a-z][a-z0-9]{2,}")
_EC = re.compile(r"(?<![\d.])(\d)\.(\d+|-)\.(\d+|-)\.(n?\d+|-)")
_VARIANT = re.compile(r"[-.]\d+$")
_RANK = re.compile(r" \([a-z ]+\)")
_REFERENCES = re.compile(r"(?:[^;\s]+;)+")


def _items(text: str, separators: str = ";") -> list[str]:
    return [item for each in re.split(f"[{separators}]", text) if (item := each.strip(" ."))]


def _enzyme_classes(text: str) -> list[str]:
    """Each EC number, and the classes above it."""
    numbers = ([part for part in parts if part != "-"] for parts in _EC.findall(text))
    return [f"EC:{'.'.join(each[:n])}" for each in numbers for n in range(1, len(each) + 1)]


_SPLIT: dict[str, Callable[[str], list[str]]] = {
    "keyword": lambda text: _items(_NO_DESCRIPTION.sub("", text).lower()),
    "description": lambda text: _WORD.findall(_NO_DESCRIPTION.sub(" ", text).lower()),
    "mnemonic": lambda text: [text.partition("_")[0].upper()],
    "lineage": lambda text: _items(_RANK.sub("", text), ";,"),
    "go": lambda text: re.findall(r"GO:\d{7}", text.upper()),
    "db_ref": _items,
    "ec": _enzyme_classes,
}


@dataclass(slots=True)
class Annotations:
    """Entries by accession or entry name, in capitals. `keys_of` gives those of each file."""

    entries: dict[str, Entry] = field(default_factory=dict)
    keys_of: dict[Path, list[str]] = field(default_factory=dict)

    def __contains__(self, accession: str) -> bool:
        return self._key(accession) in self.entries

    def _key(self, accession: str) -> str:
        """An isoform or a version, such as `P02185-2` or `P02185.2`, has its protein's entry."""
        key = accession.upper()
        return key if key in self.entries else _VARIANT.sub("", key)

    def of(self, accession: str) -> list[tuple[str, str]]:
        """Each predicate of `ANNOTATED` with each of its values, once."""
        facts = (
            ("db_ref" if kind == "ec" else kind, value)
            for kind, text in self.entries.get(self._key(accession), ())
            for value in _SPLIT[kind](text)
        )
        return list(dict.fromkeys(facts))

    def check(self, accessions: Collection[str], notify: Notify) -> None:
        """Say which files describe none of these proteins, and refuse if no file does."""
        wanted = set(map(self._key, accessions))
        idle = [path for path, keys in self.keys_of.items() if wanted.isdisjoint(keys)]
        for path in idle:
            problem = (
                f"no entry here is of a protein in the database: its first is"
                f" `{self.keys_of[path][0]}`, and the database's is `{next(iter(accessions))}`"
            )
            fix = "annotate the proteins of the database, which are matched by accession"
            if len(idle) == len(self.keys_of):
                raise InputError("unmatched-annotations", problem, fix, Place(path))
            notify(Diagnostic("warning", "unmatched-annotations", problem, fix, Place(path)))


def read_annotations(paths: Sequence[Path], notify: Notify) -> Annotations:
    """What several files say of one protein is added up."""
    found = Annotations()
    entries = found.entries
    for path in paths:
        is_flat = re.search(
            r"^ID   \S", read_start(path, "file of annotations", _FIX), re.MULTILINE
        )
        keys = found.keys_of[path] = []
        for names, entry in _flat_entries(path) if is_flat else _table_entries(path, notify):
            for key in map(str.upper, names):
                entries[key] = entries[key] + entry if key in entries else entry
                keys.append(key)
        if not keys:
            raise InputError("bad-annotations", "this file has no entries", _FIX, Place(path))
    return found


def _flat_entries(path: Path) -> Iterator[tuple[list[str], Entry]]:
    """Biopython gets only the lines that matter, which are a fifth of them."""
    lines: list[str] = []
    start = 0
    with open_text(path, "file of annotations", _FIX) as file:
        for number, line in enumerate(file, 1):
            if line.startswith(_FLAT_CODES):
                start = start if lines else number
                lines.append(line)
                if line.startswith("//"):
                    yield _flat_entry("".join(lines), Place(path, start))
                    lines.clear()
    if lines:
        problem = "this entry has no closing `//`, so the file is cut short"
        raise InputError("truncated-file", problem, "download it again", Place(path, start))


def _flat_entry(text: str, place: Place) -> tuple[list[str], Entry]:
    try:
        record = SwissProt.read(io.StringIO(text))
    except (ValueError, IndexError):
        raise InputError("bad-annotations", "cannot read this entry", _FIX, place) from None
    references = [each[:2] for each in record.cross_references if len(each) > 1]
    entry = [
        ("keyword", ";".join(record.keywords)),
        ("description", record.description),
        ("ec", record.description),
        ("mnemonic", record.entry_name),
        ("lineage", ";".join(record.organism_classification)),
        ("go", ";".join(key for base, key in references if base == "GO")),
        ("db_ref", _references(each for each in references if each[0] != "GO")),
    ]
    return [*record.accessions, record.entry_name], entry


def _references(pairs: Iterable[tuple[str, str]]) -> str:
    return ";".join(f"{base}:{key}" for base, key in pairs if base.lower() not in _STRUCTURAL)


def _table_entries(path: Path, notify: Notify) -> Iterator[tuple[list[str], Entry]]:
    table = read_tables(path, notify)[0]
    key = next((cells for name, cells in table.columns.items() if fold(name) in _KEYS), None)
    if key is None:
        raise InputError("bad-annotations", "this table has no column `Entry`", _FIX, Place(path))
    kinds, columns = [], []
    for name, cells in table.columns.items():
        for kind, texts in _column(name, cells.values):
            kinds.append(kind)
            columns.append(cells.spread(texts))
    if not kinds:
        fix = "add columns such as `Keywords`, `Protein names`, `Gene Ontology IDs` or `Pfam`"
        raise InputError("bad-annotations", "no column holds annotations", fix, Place(path))
    for accession, *row in zip(key.spread(key.values), *columns, strict=True):
        if accession:
            entry = [(kind, text) for kind, text in zip(kinds, row, strict=True) if text]
            yield [accession, *(text for kind, text in entry if kind == "mnemonic")], entry


def _column(name: str, texts: list[str]) -> Iterator[tuple[str, list[str]]]:
    """UniProt heads a column of references with the database, and ends each one with `;`."""
    kind = next((v for pattern, v in _COLUMNS.items() if re.fullmatch(pattern, fold(name))), None)
    base = re.sub(r"(?i)^cross.reference \((.*)\)$", r"\1", name)
    if kind:
        yield kind, texts
        if kind == "description":
            yield "ec", texts
    elif fold(base) in _FAMILIES or (texts and all(map(_REFERENCES.fullmatch, texts))):
        yield "db_ref", [_references((base, key) for key in _items(text)) for text in texts]
