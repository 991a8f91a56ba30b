"""Homology Induction against the search that it builds on: AUROC in the twilight zone, and time.

    python benchmarks/homology.py DATA

The queries are SCOP40 domains that have a Swiss-Prot entry and a relative. The development set,
which chose the shipped weights, has none of the superfamilies of the set that is reported.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import ilpbridge
from ilpbridge.bio.fasta import read_fasta
from ilpbridge.bio.scop import level_of, read_scop
from ilpbridge.stats.ranking import areas

N_REPORTED, N_DEVELOPMENT = 400, 700


def draw(data: Path) -> tuple[list[str], list[str]]:
    """The queries to report on, and those to develop on."""
    classes = read_scop([data / "scop40.fasta.gz"]).sccs
    superfamily = {sid: level_of(sccs, 3) for sid, sccs in classes.items()}
    sizes = Counter(superfamily.values())
    mapped = pd.read_csv(data / "scop40_to_swissprot.tsv", sep="\t")["sid"]
    offered = sorted(sid for sid in mapped if sizes[superfamily[sid]] > 1)
    chance = random.Random(0)
    reported = chance.sample(offered, N_REPORTED)
    taken = {superfamily[sid] for sid in reported}
    others = [sid for sid in offered if superfamily[sid] not in taken]
    return reported, chance.sample(others, N_DEVELOPMENT)


def interval(twilight: pd.DataFrame) -> np.ndarray:
    """95% of the gains with all facts, when the superfamilies are drawn again."""
    pairs = twilight[twilight["truth"].notna()]
    groups, names = pd.factorize(pairs["superfamily"])
    actual, chance = pairs["truth"].to_numpy(np.bool_), np.random.default_rng(0)
    after, before = pairs["score"].to_numpy(), pairs["search_score"].to_numpy()
    draws = chance.multinomial(len(names), np.full(len(names), 1 / len(names)), 1000)
    gains = [
        areas(actual, after, n[groups])[0] - areas(actual, before, n[groups])[0] for n in draws
    ]
    return np.quantile(gains, [0.025, 0.975]).round(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--queries", type=int, help="use only so many")
    parser.add_argument("--searcher", default="psiblast")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--cached", action="store_true", help="reuse earlier searches")
    given = parser.parse_args()
    data, scop = given.data, given.data / "scop40.fasta.gz"
    domains = read_fasta(scop, print)
    names = draw(data)[given.development][: given.queries]
    with tempfile.TemporaryDirectory() as folder:
        if not given.cached:
            os.environ["XDG_CACHE_HOME"] = folder
        queries = Path(folder) / "queries.fasta"
        queries.write_text("".join(f">{name}\n{domains[name].sequence}\n" for name in names))
        found = ilpbridge.homology(
            queries,
            [data / "swissprot_core.fasta.gz", scop],
            data / "swissprot_core.tsv.gz",
            map=data / "scop40_to_swissprot.tsv",
            truth=scop,
            searcher=given.searcher,
            jobs=given.jobs,
        )
    search = found.scored["search"]
    print(f"{found.summary()}\n{len(search.actual):,} pairs scored, {search.actual.sum():,} true")
    print("ranking   AUROC  gain    shipped gain  accuracy  shipped  chi-square p  best setting")
    for name, each in found.scored.items():
        print(
            f"{name:9} {each.auroc:.3f}  {each.auroc - search.auroc:+.3f}"
            f"  {each.shipped_auroc - search.auroc:<+12.3f}  {each.confusion.accuracy:<8.1%}"
            f"  {each.shipped_accuracy:<7.1%}  {each.chi_square(search):<12.2g}  {each.setting}"
        )
    print("95% interval of the gain with all facts:", interval(found.twilight))
    print(", ".join(f"{name} {seconds:.1f} s" for name, seconds in found.seconds.items()))
    print(f"Learning takes {found.seconds['learn'] / found.seconds['search']:.0%} of the search")


if __name__ == "__main__":
    main()
