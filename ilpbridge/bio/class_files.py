"""Files that define functional classes, or assign them to genes. Each is known by its content."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ilpbridge.bio.columns import read_columns
from ilpbridge.clock import Clock
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import read_text
from ilpbridge.logic.terms import Compound, String, Term
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.tables.names import fold

ASPECTS = {"F": "molecular_function", "P": "biological_process", "C": "cellular_component"}
Names = tuple[str, ...]  # of one gene, the most exact first

_SAMPLE, _ROWS = 20_000, 100  # the characters, and the rows, that show what a file is
_CODE = r"\d\d(?:\.\d\d)*"
_SCHEME_LINE = re.compile(rf"^[ \t]*({_CODE})[ \t]+(.*[A-Za-z].*)", re.MULTILINE)
_FUNCAT_HEADER = re.compile(rf"^>[ \t]*(\S+)[ \t]+({_CODE}(?:;{_CODE})*);?(?!\S)", re.MULTILINE)
_OBO_LINE = re.compile(
    r"^(?:\[|(?:id|alt_id|name|namespace|is_a|is_obsolete|replaced_by|relationship):).{0,2000}",
    re.MULTILINE,
)
_SANGER_START = re.compile(r"^[ \t]*(?:class|function)\(", re.MULTILINE)
_GO_TERM = re.compile(r"GO:\d{7}", re.IGNORECASE)
_GAF = r"(?!!)(?:[^\t\n]*\t){4}GO:\d{7}\t(?:[^\t\n]*\t){3}[FPC](?:\t[^\t\n]*){4,}"
_GAF_LINE = re.compile(rf"^{_GAF}", re.MULTILINE)
_NO_GAF_LINE = re.compile(rf"^(?!!|[ \t]*$|{_GAF})", re.MULTILINE)
_SLIM_LINE = re.compile(r"^(?:[^\t\n]*\t){3}[FPC]\t[^\t\n]*\tGO:\d{7}", re.MULTILINE)
_CLASS_HEADERS = ("geneontologyids", "geneontologygo", "class", "classes", "funcat", "ecnumber")


@dataclass
class Contents:
    """What a file says. `renamed` leads from former identifiers to current ones."""

    genes: dict[Names, set[str]] = field(default_factory=lambda: defaultdict(set))
    parents: dict[str, list[str]] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    aspects: dict[str, str] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)


def read_contents(path: Path) -> Contents:
    text = read_text(path, "file of classes", "check the path, and save the file as UTF-8")
    start = text[:_SAMPLE]
    if start.lstrip().startswith(">"):
        return _funcat_headers(text)
    if start.lstrip().startswith("format-version:") or "[Term]" in start:
        return _obo(text, path)
    if _SANGER_START.search(start):
        return _sanger(text, path)
    if start.startswith("!gaf-version") or _GAF_LINE.search(start):
        return _gaf(text, path)
    if _SLIM_LINE.search(start):
        return _slim(text)
    if 2 * len(_SCHEME_LINE.findall(start)) > sum(map(bool, map(str.strip, start.split("\n")))):
        return Contents(titles={code: name.strip() for code, name in _SCHEME_LINE.findall(text)})
    return _table(path)


def _funcat_headers(text: str) -> Contents:
    """MIPS's FASTA, with headers such as `>YBL013w 12.10;42.16 ...`."""
    found = Contents()
    for gene, codes in _FUNCAT_HEADER.findall(text):
        found.genes[gene,].update(codes.split(";"))
    return found


def _obo(text: str, path: Path) -> Contents:
    """A term is within what it `is_a` or is `part_of`, but never across GO's three aspects."""
    import obonet

    # Definitions and synonyms are most of the file, and of the time to parse it.
    lines = (_stanza(x) if x.startswith("[") else x for x in _OBO_LINE.findall(text))
    try:
        graph = obonet.read_obo(io.StringIO("\n".join(["ontology: any", *lines])), False)
    except (ValueError, KeyError):
        problem, fix = "a term in this OBO file is malformed", "download the file again"
        raise InputError("bad-classes", problem, fix, Place(path)) from None
    found, terms = Contents(), dict(graph.nodes(data=True))
    for term, about in terms.items():
        found.renamed |= dict.fromkeys(about.get("alt_id", ()), term)
        if about.get("is_obsolete") == "true":
            found.renamed[term] = about.get("replaced_by", [term])[0]
        elif about:
            aspect = found.aspects[term] = about.get("namespace", "")
            found.titles[term] = about.get("name", term)
            found.parents[term] = [
                parent
                for parent, relations in graph.adj[term].items()
                if ("is_a" in relations or "part_of" in relations)
                and terms[parent]
                and terms[parent].get("namespace", "") == aspect
            ]
    return found


def _stanza(line: str) -> str:
    """obonet would take a kind that it does not know for a second header."""
    return "\n[Term]" if line.startswith("[Term]") else "\n[Typedef]"


def _sanger(text: str, path: Path) -> Contents:
    """`class([1,2,0,0],"name").` and `function(tb186,[1,2,1,0],'symbol',"description").`"""
    with Prolog(lambda _: None, Clock()) as prolog:
        terms = prolog.parse("text_terms", text, path)
    found = Contents()
    for line, term in terms:
        match term:
            case Compound("class", (list(code), String(title) | str(title))):
                found.titles[_dotted(code)] = title.strip(" ;")
            case Compound("function", (str(gene), list(code), *_)):
                orf = re.fullmatch(r"tb(\d{1,9})", gene)
                loci = [f"Rv{int(orf[1]):04}{strand}" for strand in ("", "c")] if orf else []
                found.genes[gene, *loci].add(_dotted(code))
            case _:
                problem = "this is not a `class/2` or `function/4` fact"
                fix = """write it as in `function(tb186,[1,1,1,0],'bglS',"glucosidase").`"""
                raise InputError("bad-classes", problem, fix, Place(path, line))
    return found


def _dotted(code: list[Term]) -> str:
    return ".".join(str(number) for number in code if number)


def _gaf(text: str, path: Path) -> Contents:
    """Biopython needs the version's line, which `grep` drops, and skips a line that has no tabs."""
    from Bio.UniProt.GOA import gafiterator

    if odd := _NO_GAF_LINE.search(text):
        problem = "this is not a GAF line, which has a GO term in column 5 of at least 15"
        fix = "separate the columns by tabs, and start comments with `!`"
        place = Place(path, 1 + text.count("\n", 0, odd.start()))
        raise InputError("bad-classes", problem, fix, place)
    found, lines = (
        Contents(),
        "\n".join(["!gaf-version: 2.2", *filter(str.strip, text.split("\n"))]),
    )
    for row in gafiterator(io.StringIO(lines)):
        terms = found.genes[row["DB_Object_ID"], row["DB_Object_Symbol"], *row["Synonym"]]
        if "NOT" not in map(str.upper, row["Qualifier"]):
            terms.add(row["GO_ID"])
            found.aspects[row["GO_ID"]] = ASPECTS[row["Aspect"]]
    return found


def _slim(text: str) -> Contents:
    """SGD's `go_slim_mapping.tab`, whose rows for `other` have no term."""
    found = Contents()
    for cells in (line.split("\t") for line in text.split("\n") if _SLIM_LINE.match(line)):
        aspect, title, term = cells[3:6]
        found.genes[cells[0], cells[2], cells[1]].add(term)
        found.titles[term], found.aspects[term] = title, ASPECTS[aspect]
    return found


def _table(path: Path) -> Contents:
    """Genes and their classes, as UniProt's or in the first two columns; or `class,parent`."""
    frame, found = read_columns(path, "table of classes"), Contents()
    cells = frame.to_numpy()
    cells = cells[(cells != "").sum(axis=1) > 1]
    if not (rows := cells[:, (cells != "").any(axis=0)].tolist()):
        problem, fix = "no row has both a gene and a class", "give two columns: `gene,class`"
        raise InputError("bad-classes", problem, fix, Place(path))
    header = [fold(cell) for cell in rows[0]]
    if header[:2] == ["class", "parent"]:
        for name, parent, *title in rows[1:]:
            found.parents.setdefault(name, []).extend(filter(None, [parent]))
            if title and title[0]:
                found.titles[name] = title[0]
        return found
    headed = [header.index(name) for name in _CLASS_HEADERS if name in header]
    with_terms = [n for row in rows[:_ROWS] for n, cell in enumerate(row) if _GO_TERM.match(cell)]
    column = [*headed, *with_terms, 1][0]
    # A symbol such as `dnaA` names one gene only within one organism.
    species = {row[header.index("organism")] for row in rows[1:] if "organism" in header}
    kinds = ("entryname",) if len(species) > 1 else ("entry", "genenames")
    key = next(n for n, cell in enumerate(rows[-1]) if cell and n != column)
    named = [n for n, name in enumerate(header) if n != key and name.startswith(kinds)]
    for row in rows[bool(headed) or header[column] in ("category", "function", "go", "term") :]:
        terms = [term.upper() for term in _GO_TERM.findall(row[column])]
        names = (row[key], *(name for n in named for name in row[n].split()))
        found.genes[names].update(terms or ([] if column in with_terms else _split(row[column])))
    return found


def _split(cell: str) -> list[str]:
    """An unfinished EC number, such as `3.1.-.-`, is the class `3.1`."""
    names = (re.sub(r"(?<=\d)(\.-)+$", "", each.strip()) for each in re.split("[;@|]", cell))
    return [name for name in names if name not in ("", "?", "-", "NA")]
