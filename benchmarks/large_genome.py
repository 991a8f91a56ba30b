"""Time and peak memory of `ilpbridge function` on a made-up genome with ten million facts."""

import json
import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from measure import ILPBRIDGE, measure, prepare, print_header, print_row

N_GENES, N_HITS = 4300, 250  # E. coli has about so many genes
_LETTERS = np.frombuffer(b"ACDEFGHIKLMNPQRSTVWY", np.uint8)
_FACTS_OF_AN_ENTRY = 37


def write_genome(folder: Path, n_facts: int) -> None:
    """Entries come in families, whose keywords tell of the class of the genes that hit them."""
    chance = np.random.default_rng(0)
    n_entries = (n_facts - N_GENES * (N_HITS + 60)) // _FACTS_OF_AN_ENTRY
    n_families = n_entries // N_HITS
    paths = chance.integers(1, 6, (n_families, 3))
    family_of = chance.integers(n_families, size=N_GENES)

    def write_fasta(name: str, prefix: str, count: int, length: int) -> None:
        rows = enumerate(chance.choice(_LETTERS, (count, length)))
        (folder / name).write_text("".join(f">{prefix}{n}\n{bytes(x).decode()}\n" for n, x in rows))

    def some(prefix: str, count: int, of: int, mark: str) -> str:
        """A few are common, and most are rare."""
        chosen = (of * chance.random(2 * count) ** 3).astype(int).tolist()
        return mark.join(f"{prefix}{n:07}" for n in list(dict.fromkeys(chosen))[:count])

    write_fasta("genes.fasta", "g", N_GENES, 300)
    write_fasta("database.fasta", "E", n_entries, 300)
    with (folder / "entries.tsv").open("w") as file:
        file.write("Entry\tKeywords\tProtein names\tTaxonomic lineage\tGene Ontology IDs\n")
        for entry in range(n_entries):
            top, middle, _ = paths[min(entry // N_HITS, n_families - 1)]
            hint = f"k{top}{middle}" if chance.random() < 0.05 else "none"
            lists = (
                ("k", 7, 1000, ";"),
                ("w", 8, 20_000, " "),
                ("t", 11, 5000, ","),
                ("GO:", 10, 9000, ";"),
            )
            file.write(f"E{entry}\t{hint};" + "\t".join(some(*each) for each in lists) + "\n")
    with (folder / "hits.tsv").open("w") as file:
        for gene, family in enumerate(family_of.tolist()):
            targets = [f"E{family * N_HITS + n}" for n in range(N_HITS)]
            targets += [f"g{n}" for n in np.flatnonzero(family_of == family)]
            for target, power in zip(targets, chance.exponential(8, len(targets)), strict=True):
                file.write(f"g{gene}\t{target}\t40\t0\t0\t0\t1\t9\t1\t9\t{10**-power:.1e}\t50\n")
    rows = (f"g{n},{'.'.join(map(str, paths[x]))}\n" for n, x in enumerate(family_of) if n % 3)
    (folder / "classes.csv").write_text("".join(rows))


def main(facts: Annotated[int, typer.Option(help="About how many.")] = 10_250_000) -> None:
    prepare()
    with tempfile.TemporaryDirectory() as folder:
        write_genome(Path(folder), facts)
        files = "genes.fasta --classes classes.csv --database database.fasta --hits hits.tsv"
        command = [*ILPBRIDGE, "function", *files.split(), "--annotations", "entries.tsv", "--json"]
        run = measure([*command, "--jobs", "2"], Path(folder), 3600)
    found = json.loads(run.output)
    print_header(["Facts", "Queries", "Rules", "Accuracy", "Peak MB", "Seconds", *found["seconds"]])
    n_rules, accuracy = (
        sum(len(x["rules"]) for x in found["levels"]),
        found["levels"][0]["accuracy"],
    )
    figures = (found["facts"], found["queries"], n_rules, f"{accuracy:.0%}", round(run.at_once))
    print_row([*figures, *(round(each) for each in (run.seconds, *found["seconds"].values()))])


if __name__ == "__main__":
    typer.run(main)
