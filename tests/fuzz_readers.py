"""Each reader that the fuzzer calls, with its samples and its share of the inputs.

A new Prolog process takes as long as hundreds of other inputs, so whole tasks have small shares.
"""

import contextlib
import functools
import itertools
import json
from collections.abc import Callable
from typing import NamedTuple
from zipfile import ZipFile

import pandas as pd
import samples as s

import ilpbridge
from ilpbridge.api.saved import Saved
from ilpbridge.bio.fasta import read_fasta
from ilpbridge.bio.folds.domains import read_domains
from ilpbridge.bio.ontology import read_annotation
from ilpbridge.bio.proteins.annotations import read_annotations
from ilpbridge.bio.proteins.structures import read_structures
from ilpbridge.bio.regulation.expression import read_expression
from ilpbridge.bio.regulation.inputs import Files, read_inputs
from ilpbridge.bio.regulation.scan import best_scores, read_matrices
from ilpbridge.bio.run import Run
from ilpbridge.bio.scop import read_scop
from ilpbridge.bio.search.tables import read_hits
from ilpbridge.diagnostics import InputError
from ilpbridge.files import Scratch, read_text
from ilpbridge.solvers.bias import UserProgram
from ilpbridge.task.tables.convert import write_task
from ilpbridge.task.tables.options import TableOptions
from ilpbridge.task.tables.read import read_table, read_tables
from ilpbridge.task.tables.written_out import with_new_tables
from ilpbridge.task.targets import _links_in, build_hierarchy

QUIET = ilpbridge.Observer()
GENES = [["g1"], ["g2", "Rv0002"], ["g3"]]
USES_OF_A_SESSION = 400


class Reader(NamedTuple):
    """`read` gets the damaged file, which lies beside the other samples."""

    name: str
    share: float
    samples: Callable[[], dict[str, str]]
    read: Callable
    takes_gzip: bool = False


def ignore(_):
    pass


def learned(path, **options):
    with ilpbridge.load(path, observer=QUIET, **options) as session:
        session.check()
        session.learn(timeout=2, jobs=1)


def proteins(path):
    return read_fasta(path, ignore, "dna" if "dna" in path.name else "protein")


def domains(path):
    labels, chains = path.with_name("scop"), path.with_name("1abc.dssp")
    labels, chains = (path, chains) if path.name.startswith("scop") else (labels, path)
    read_domains([chains], read_scop([labels]), Run())


def classes(path):
    others = {"obo": ["gaf"], "gaf": ["obo"], "scheme": ["funcat"], "parents": ["classes"]}
    read_annotation([path, *map(path.with_name, others.get(path.name, []))], GENES, ignore)


def regulation(path):
    regulators, sites, pairs, *more = map(path.with_name, s.REGULATION)
    matrix = path.with_name("matrix.pcl")
    read_inputs(Files(matrix, regulators, [sites], [pairs], (), *more), ignore)


def matrices(path):
    if found := read_matrices(path):
        best_scores(found, ["ACGTTGACGT"])


def hierarchy(path):
    links = _links_in(read_text(path, "hierarchy", ""), path)
    build_hierarchy([child for child, _ in links], links)


class Readers:
    def __init__(self, folder):
        self.folder, self._numbers = folder, itertools.count()
        self._sessions, self._uses = {}, {}
        self._records = proteins(self.written("records", {"p.fasta": s.FASTA}) / "p.fasta")
        tables = {"things.csv": s.TABLE, "parts.csv": s.PARTS}
        given = [
            ("FASTA", 14, {"p.fasta": s.FASTA, "dna.fasta": s.DNA}, proteins),
            ("domains", 16, {"scop": s.SCOP, "ss.txt": s.SS, "1abc.dssp": s.DSSP}, domains),
            ("structures", 5, {"a.pdb": s.PDB, "a.cif": s.CIF, "d.tsv": s.DOMAINS}, self.domains),
            ("PSIPRED", 4, {"a.ss2": s.SS2, "a.horiz": s.HORIZ}, self.structures),
            ("UniProt", 6, {"a.dat": s.FLAT, "a.tsv": s.UNIPROT}, self.annotations),
            ("hits", 6, {"blast": s.BLAST, "m8": s.M8, "hmmer": s.HMMER}, self.hits),
            ("classes", 14, self._class_files(), classes),
            ("expression", 2, {"a.pcl": s.PCL}, lambda path: read_expression(path, ignore)),
            ("JASPAR", 2, {"a.jaspar": s.JASPAR}, matrices),
            ("CSV and ARFF", 9, {**tables, "a.arff": s.ARFF}, lambda x: read_table(x, ignore)),
            ("hierarchy", 2, {"parents.csv": s.PARENTS}, hierarchy),
        ]
        plain = [
            ("gene lists", 1, {"matrix.pcl": s.PCL, **s.REGULATION}, regulation),
            ("related tables", 1.5, tables, lambda path: self.converted(path.parent)),
            ("ARFF task", 0.5, {"a.arff": s.ARFF}, self.converted),
            ("workbooks", 1, {"sheet.xml": s.SHEET}, self.workbook),
            ("bias", 2, {"bias.pl": s.POPPER["bias.pl"]}, lambda x: UserProgram(x).ground()),
            ("examples", 5, {"a.pl": s.MARKED}, self.examples),
            ("background", 1.5, {"t.b": s.BACKGROUND}, self.background),
            ("typed rules", 2, {"rule": s.TYPED}, self.typed),
            ("Sanger's facts", 0.05, {"sanger": s.SANGER}, classes),
            ("Aleph task", 0.1, s.ALEPH, lambda path: learned(path.with_name("t.b"))),
            ("Progol task", 0.05, {"t.pl": s.PROGOL}, learned),
            ("Popper task", 0.1, s.POPPER, lambda path: learned(path.parent)),
            ("ACE task", 0.15, s.ACE, learned),
            ("table task", 0.05, tables, lambda path: learned(path.parent, target="y")),
        ]
        self.all = [
            *(Reader(name, share, own.copy, read, True) for name, share, own, read in given),
            *(Reader(name, share, own.copy, read) for name, share, own, read in plain),
            Reader("theories", 2, self._theories, self.theory),
            Reader("sessions", 3, self._saved, Saved.read),
            Reader("resumed sessions", 0.05, self._saved, self.resumed),
            Reader("tables.json", 1, self._schema, self.new_tables),
        ]

    def close(self):
        while self._sessions:
            self._sessions.popitem()[1].close()

    def written(self, name, texts):
        if not (folder := self.folder / name).exists():
            folder.mkdir()
            for file, text in texts.items():
                (folder / file).write_text(text, "utf-8")
        return folder

    @contextlib.contextmanager
    def writing(self, reader, name, content):
        texts = reader.samples()
        path = self.written(reader.name, texts) / name
        path.write_bytes(content)
        yield path
        path.write_text(texts[name], "utf-8") if name in texts else path.unlink()

    def session(self, name):
        """One that is used again and again, until what it has read could slow it down."""
        self._uses[name] = self._uses.get(name, 0) + 1
        if name in self._sessions and not self._uses[name] % USES_OF_A_SESSION:
            self._sessions.pop(name).close()
        if name not in self._sessions:
            self._sessions[name] = ilpbridge.load(self.written("task", s.ALEPH), observer=QUIET)
        return self._sessions[name]

    def _class_files(self):
        named = {"obo": s.OBO, "gaf": s.GAF, "slim": s.SLIM}
        more = {"funcat": s.FUNCAT, "scheme": s.SCHEME, "classes": s.CLASSES, "parents": s.PARENTS}
        return named | more

    @functools.cache  # noqa: B019 - there is one of these for each run
    def _theories(self):
        session, methods = self.session("theories"), ("rules", "tree")
        return {f"{x}.pl": session.learn(method=x, jobs=1).theory.text for x in methods}

    @functools.cache  # noqa: B019
    def _saved(self):
        session, path = self.session("theories"), self.written("saved", {}) / "s.json"
        session.theory = ilpbridge.Theory(s.TYPED)
        session.save(path, search="refine")
        return {"s.json": path.read_text("utf-8")}

    @functools.cache  # noqa: B019
    def _schema(self):
        tables = self.written("tables", {"things.csv": s.TABLE, "parts.csv": s.PARTS})
        return {"tables.json": json.dumps(self.converted(tables).schema)}

    def converted(self, path):
        return write_task(path, TableOptions(target="y"), self.folder / "converted", ignore)

    def workbook(self, path):
        """An empty one, with the damaged sheet in place of its own."""
        if not (empty := self.folder / "empty.xlsx").exists():
            pd.DataFrame().to_excel(empty)
        with ZipFile(empty) as old, ZipFile(book := self.folder / "t.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(name, path.read_bytes() if "sheet1" in name else old.read(name))
        read_tables(book, ignore)

    def new_tables(self, path):
        with Scratch() as folder:
            with_new_tables(path, self.folder / "tables", TableOptions(), folder, ignore)

    def domains(self, path):
        labels = self.written("labels", {"scop": s.SCOP}) / "scop"
        read_domains([path], read_scop([labels]), Run())

    def structures(self, path):
        read_structures([path], {"a": s.SEQUENCE})

    def annotations(self, path):
        read_annotations([path], ignore).of("P00001")

    def hits(self, path):
        read_hits([path], self._records, self._records, ignore)

    def examples(self, path):
        self.session("examples").current().prolog.run("read_examples", str(path), "marked")

    def background(self, path):
        """Under a new name, since no file is loaded twice."""
        (own := path.with_name(f"{next(self._numbers)}.b")).write_bytes(path.read_bytes())
        try:
            self.session("background").current().prolog.run("load_background", str(own), "aleph")
        finally:
            own.unlink()

    def typed(self, path):
        session, text = self.session("typed"), path.read_text("utf-8", "replace")
        with contextlib.suppress(InputError):
            session.query(text.partition(":-")[2], timeout=2)
        with contextlib.suppress(InputError):
            session.explain(text.partition(":-")[0])
        session.test(text)

    def theory(self, path):
        self.session("theories").predict(path).columns()

    def resumed(self, path):
        ilpbridge.resume(path, observer=QUIET).close()
