"""Predict gene function in three genomes, and print the figures of `docs/function.md`.

Tuberculosis is searched against itself by the default searcher, which takes 8 minutes on one core
unless the searches are cached. All other hits come from DIAMOND, which must be on the PATH.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from measure import ILPBRIDGE, print_header, print_row

from ilpbridge.bio.fasta import Record, read_fasta

_DIAMOND = ["diamond", "blastp", "--evalue", "10", "--max-target-seqs", "20", "--quiet"]
_HEADINGS = ["Rules, spanning, reaching", "Ours", "Default", "Every rule", "Best hit", "New"]


def show(name: str, *arguments: object, levels: int = 4) -> None:
    command = [*ILPBRIDGE, "function", *map(str, arguments), "--levels", str(levels), "--json"]
    found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    for each in found["levels"]:
        rules = f"{len(each['rules'])}, {each['spanning_rules']}, {each['reaching_rules']}"
        scores = (pair(each), f"{each['default_accuracy']:.1%}")
        others = (pair(each["every_rule"]), pair(each["best_hit"]), each["new_assignments"])
        print_row([name, each["level"], rules, *scores, *others])


def pair(score: dict[str, Any]) -> str:
    return f"{score['accuracy']:.1%} at {score['coverage']:.1%}" if score["predicted"] else "none"


def saved(path: Path, records: Iterable[Record]) -> Path:
    path.write_text("".join(f">{each.name}\n{each.sequence}\n" for each in records))
    return path


def hits(proteome: Path, target: Path, table: Path, mode: str) -> Path:
    if not table.exists():
        with tempfile.TemporaryDirectory() as folder:  # DIAMOND reads only tidy files
            queries = saved(Path(folder) / "queries.fasta", read_fasta(proteome, print).values())
            files = ["--query", str(queries), "--db", str(target), "--out", f"{folder}/hits"]
            subprocess.run([*_DIAMOND, *files, *mode.split()], check=True)
            table.write_bytes(Path(folder, "hits").read_bytes())
    return table


class Genomes:
    def __init__(self, data: Path, folder: Path) -> None:
        self._data, self._folder = data / "function", folder
        self._entries, self._go = data / "homology", self._data / "go_2013-07-13.obo.gz"
        self._core = self._entries / "swissprot_core.fasta.gz"
        annotations = self._entries / "swissprot_core.tsv.gz"
        self._database = ["--database", self._core, "--annotations", annotations, "--hits"]

    def tuberculosis(self, n_seeds: int) -> None:
        proteome = next(self._data.glob("tuberculosis/*.fasta.gz"))
        given = [proteome, "--classes", proteome.with_name("tb_functions.pl")]
        table = hits(proteome, self._core, self._folder / "tb.database.tsv", "--mid-sensitive")
        for name, more in (("Tuberculosis", []), ("With the database", [*self._database, table])):
            show(name, *given, *more)
            for seed in range(1, n_seeds):
                show(f"{name}, seed {seed}", *given, *more, "--seed", seed, levels=2)
        show("Tuberculosis, by DIAMOND", *given, "--searcher", "diamond", levels=2)
        show("With the database, by cluster", *given, *more, "--split", "cluster", levels=2)
        show("With the database, shuffled", *given, *more, "--shuffle", levels=2)

    def _searched(self, name: str, proteome: Path) -> list[object]:
        targets = {f"{name}.self.tsv": proteome, f"{name}.database.tsv": self._core}
        tables = [hits(proteome, each, self._folder / file, "") for file, each in targets.items()]
        return [proteome, *self._database, *tables, "--classes"]

    def yeast(self) -> None:
        folder = self._data / "yeast"
        given = self._searched("yeast", next(folder.glob("orf_trans_all*")))
        show("Yeast, FunCat", *given, *folder.glob("*funcat*"), levels=3)
        show("Yeast, GO", *given, self._go, *folder.glob("gene_association*"), levels=3)

    def e_coli(self) -> None:
        """Its proteins and their classes are those of its own entries in Swiss-Prot."""
        entries = read_fasta(sorted(self._entries.glob("swissprot_*.fasta.gz")), print).values()
        own = (each for each in entries if each.word.endswith("_ECOLI"))
        given = self._searched("ecoli", saved(self._folder / "ecoli.fasta", own))
        show("E. coli, GO", *given, self._go, *self._entries.glob("swissprot_*.tsv.gz"), levels=3)


def main(
    data: Annotated[Path, typer.Argument(help="Holds the folders `function` and `homology`.")],
    only: Annotated[str | None, typer.Option(help="`tuberculosis`, `yeast` or `ecoli`.")] = None,
    seeds: Annotated[int, typer.Option(help="How many, for tuberculosis.")] = 4,
    keep: Annotated[Path | None, typer.Option(help="A folder to keep DIAMOND's hits in.")] = None,
) -> None:
    print_header(["Genome", "Level", *_HEADINGS])
    with tempfile.TemporaryDirectory() as scratch:
        genomes = Genomes(data, keep or Path(scratch))
        if only in (None, "tuberculosis"):
            genomes.tuberculosis(seeds)
        if only in (None, "yeast"):
            genomes.yeast()
        if only in (None, "ecoli"):
            genomes.e_coli()


if __name__ == "__main__":
    typer.run(main)
