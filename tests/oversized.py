"""Input far past each limit, given to the command with 1 GB of address space.

python tests/oversized.py
"""

import gzip
import os
import random
import re
import resource
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

from helpers import COMMAND, ROOT, colour_task, write_popper

from ilpbridge.files import Scratch

CAP = 1_000_000_000
TRAINS, OWN = ROOT / "examples" / "trains", ROOT / "examples" / "homology"
DEEP = "p(" + "s(" * 2_000_000 + "0" + ")" * 2_000_001 + ".\n"


def cases(folder):
    """Each with its command's arguments and the code that it must give."""

    def write(name, piece, times=1, start=b""):
        with (folder / name).open("wb") as file:
            file.writelines([start, *[piece] * times])
        return folder / name

    def named(name, content):
        (folder / name).unlink(missing_ok=True)
        os.link(content, folder / name)
        return folder / name

    def homology(fasta, *more):
        return ["homology", OWN / "queries.fasta", "--database", fasta, *more]

    line = write("line", b"a" * 2**20, 1200)
    bomb = write("bomb", gzip.compress(b"a\n" * 2**23), 600)
    rows = b"".join(b"%d\n" % n * 400 for n in random.Random(0).sample(range(10**9), 500))
    rows += random.Random(0).randbytes(20_000).hex().encode()  # so that it is no bomb
    large = write("large", gzip.compress(rows), 300)
    yield "Background, 2 million deep", ["learn", colour_task(folder / "a", DEEP)], "term-too-deep"
    chain = colour_task(folder / "b", f"p(0{'+1' * 4_000_000}).")
    yield "Background, 4 million operators", ["learn", chain], "term-too-deep"
    task = colour_task(folder / "c", ":- [big].")
    named("c/big.pl", line)
    yield "Background, 1.2 GB line", ["learn", task], "clause-too-long"
    named("c/t.f", line)
    yield "Examples, 1.2 GB line", ["learn", TRAINS, "--test", task / "t.f"], "clause-too-long"
    popper = write_popper(folder / "d", "head_pred(t,1). n(1..2000000000).", "", [], [])
    yield "Bias, 2 billion facts", ["learn", popper], "bias"
    wide = ":- modeb(*, has(+thing, -part)).\n:- modeb(*, has(+part, -part)).\n:- set(i, 5).\n"
    wide = colour_task(folder / "e", wide + "has(X, f(X, N)) :- between(1, 1000, N).")
    yield (
        "Bottom clause of 10¹⁵ literals",
        ["learn", wide, "--set", "max_body=1", "--json"],
        "bottom-size",
    )
    target = ["--target", "y"]
    yield "CSV, 1.2 GB line", ["learn", named("t.csv", line), *target], "file-too-large"
    cells = write("u.csv", b"10," * 3_000_000 + b"\n", 5)
    yield "CSV, 3 million columns", ["learn", cells, *target], "table-too-large"
    yield "CSV, 10 GB bomb", ["learn", named("t.csv.gz", bomb), *target], "file-too-large"
    yield "CSV, 600 MB gzipped", ["learn", named("t.csv.gz", large), *target], "file-too-large"
    with ZipFile(folder / "t.xlsx", "w", ZIP_DEFLATED, compresslevel=1) as book:
        book.write(line, "xl/worksheets/sheet1.xml")
    yield "Workbook, 1.2 GB bomb", ["learn", folder / "t.xlsx", *target], "file-too-large"
    yield "ARFF, 400 MB line", ["learn", write("t.arff", b"a" * 2**20, 400)], "line-too-long"
    yield "FASTA, 1.2 GB line", homology(line), "line-too-long"
    yield "FASTA, 10 GB bomb", homology(named("p.gz", bomb)), "file-too-large"
    notes = homology(OWN / "proteins.fasta", "--annotations", folder / "p.gz")
    yield "UniProt, 10 GB bomb", notes, "file-too-large"
    yield "Domains, 1.2 GB line", ["folds", line], "file-too-large"
    theory = write("t.pl", DEEP.encode())
    yield "Theory, 2 million deep", ["predict", theory, TRAINS], "term-too-deep"
    theory = write("t.pl", b"1,\n" * 2**20, 20, b"p([")
    yield "Theory, 60 MB clause", ["predict", theory, TRAINS], "clause-too-long"
    yield "Session, 2 million deep", ["shell", write("s.json", b"[" * 2**21)], "session-format"
    yield "Session, 1.2 GB line", ["shell", named("s.json", line)], "file-too-large"


def run(arguments):
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    printed, (_, _, used) = process.stdout.read(), os.wait4(process.pid, 0)
    return printed, used.ru_utime + used.ru_stime, used.ru_maxrss // 1024


def main(*only):
    print("| Input | Gives | CPU seconds | MB resident, in the larger process |\n|---|---|--:|--:|")
    is_faulty = False
    with Scratch() as folder:
        for name, arguments, code in cases(folder):
            if re.search("|".join(only), name):
                printed, seconds, megabytes = run(arguments)
                is_faulty |= code not in printed
                given = f"`{code}`" if code in printed else f"FAULT: {printed[-300:]}"
                print(f"| {name} | {given} | {seconds:.1f} | {megabytes} |", flush=True)
    return is_faulty


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
