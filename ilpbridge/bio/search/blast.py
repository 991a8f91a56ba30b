"""PSI-BLAST and DIAMOND, as other programs that write the same table."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ilpbridge.bio.search.hits import HIT, Hits, Search, best_first
from ilpbridge.diagnostics import IlpError, InputError
from ilpbridge.files import Scratch

_COLUMNS = "6 qseqid sseqid evalue bitscore pident qstart qend"
_MOST_TARGETS = 20_000  # BLAST's own 500 would cut off a large family's weak hits
_UNSCORABLE = "Karlin-Altschul"  # BLAST gives up a whole batch for a query such as `XXXX`


class PsiBlast:
    """`database` is a FASTA file whose names are 0, 1 and so on."""

    @staticmethod
    def version() -> str:
        return _run(["psiblast", "-version"])

    @staticmethod
    def prepare(database: Path) -> None:
        _run(["makeblastdb", "-dbtype", "prot", "-in", database.name], database.parent)

    def __init__(self, database: Path, search: Search) -> None:
        self._folder, self._most = database.parent, search.most_hits
        # blastp is PSI-BLAST's first round, and scans the database once for many queries.
        self._command = ["blastp", "-max_target_seqs", str(search.most_hits or _MOST_TARGETS)]
        if search.rounds > 1:
            self._command = ["psiblast", "-max_target_seqs", str(_MOST_TARGETS)]
            self._command += ["-num_iterations", str(search.rounds)]
            self._command += ["-inclusion_ethresh", str(search.inclusion)]
        self._command += ["-db", database.name, "-evalue", str(search.max_evalue)]

    def __call__(self, queries: Sequence[str]) -> list[Hits]:
        try:
            table = _run([*self._command, "-outfmt", _COLUMNS], self._folder, _fasta(queries))
        except IlpError as error:
            if _UNSCORABLE not in str(error):
                raise
            return [self([each])[0] for each in queries] if queries[1:] else [np.empty(0, HIT)]
        return _hits(table, len(queries), self._most)


class Diamond:
    """One round alone. Each call indexes the database again, so it takes many queries at once."""

    @staticmethod
    def version() -> str:
        return _run(["diamond", "version"])

    @staticmethod
    def prepare(database: Path) -> None:
        _run(["diamond", "makedb", "--in", database.name, "--db", database.name], database.parent)

    def __init__(self, database: Path, search: Search) -> None:
        self._folder, self._most = database.parent, search.most_hits
        self._command = ["diamond", "blastp", "--db", f"{database.name}.dmnd", "--very-sensitive"]
        self._command += ["--evalue", str(search.max_evalue), "--threads", "1", "--quiet"]
        self._command += ["--max-target-seqs", str(search.most_hits or _MOST_TARGETS)]
        self._command += ["--outfmt", *_COLUMNS.split()]

    def __call__(self, queries: Sequence[str]) -> list[Hits]:
        with Scratch() as scratch:  # version 2.1.3 cannot read a pipe
            (path := scratch / "queries").write_text(_fasta(queries))
            table = _run([*self._command, "--query", str(path)], self._folder)
        return _hits(table, len(queries), self._most)


def _fasta(queries: Sequence[str]) -> str:
    return "".join(f">q{number}\n{query}\n" for number, query in enumerate(queries))


def _hits(table: str, n_queries: int, most: int | None) -> list[Hits]:
    rows: dict[str, list[tuple[str, ...]]] = {f"q{n}": [] for n in range(n_queries)}
    for line in table.splitlines():
        if "\t" in line:  # others say that a search has converged
            query, *fields = line.split("\t")
            rows[query].append(tuple(fields))
    found = [best_first(np.array(each, HIT), most) for each in rows.values()]
    for hits in found:
        hits["identity"] /= 100
    return found


def _run(command: list[str], folder: Path | None = None, text: str = "") -> str:
    """BLAST would otherwise report each use to the NCBI. It splits a path at spaces."""
    environment = {**os.environ, "BLAST_USAGE_REPORT": "false"}
    try:
        done = subprocess.run(
            command, input=text, cwd=folder, env=environment, capture_output=True, text=True
        )
    except FileNotFoundError:
        package = "diamond-aligner" if command[0] == "diamond" else "ncbi-blast+"
        fix = f"install it (on Debian, `{package}`), or leave out `--searcher`"
        raise InputError("no-searcher", f"`{command[0]}` is not on the PATH", fix) from None
    if done.returncode:
        reason = done.stderr.strip() or f"status {done.returncode}"
        raise IlpError("search-failed", f"`{command[0]}` failed: {reason}")
    return done.stdout
