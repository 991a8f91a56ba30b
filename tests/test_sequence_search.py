"""Both searchers, their cache, and other programs' tables."""

import io
import os
import random
import shutil

import pyhmmer
import pytest
from proteins import family_and_strangers, protein, write_fasta

from ilpbridge.assess.observer import Observer
from ilpbridge.bio.fasta import read_fasta
from ilpbridge.bio.run import Run
from ilpbridge.bio.search.cache import HitCache
from ilpbridge.bio.search.hits import Search
from ilpbridge.bio.search.run import find_hits
from ilpbridge.bio.search.tables import read_hits
from ilpbridge.cores import on_cores
from ilpbridge.diagnostics import InputError

NEAR = [f"near{n}" for n in range(5)]
ONE_ROUND = Search(rounds=1)


def search(queries, database, how, jobs=1, observer=None):
    with on_cores(jobs):
        return find_hits(queries, database, how, Run(observer))


@pytest.fixture
def records(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache"))
    query, database = family_and_strangers()
    queries = {"q": query, "unknown": "XXXXXX", "stranger": database["other7"]}
    files = {"queries.fasta": queries, "database.fasta": database}
    return [read_fasta(write_fasta(tmp_path / name, each), print) for name, each in files.items()]


def sure(hits, query):
    return hits[(hits["query"] == query) & (hits["evalue"] < 1e-5)]


@pytest.mark.parametrize(
    ("searcher", "rounds", "most"),
    [*((x, *y) for x in ("jackhmmer", "psiblast") for y in ((3, None), (1, 4))), ("diamond", 1, 4)],
)
def test_a_search_finds_the_family(records, searcher, rounds, most):
    if searcher != "jackhmmer" and not shutil.which(searcher) and not os.environ.get("CI"):
        pytest.skip(f"needs {searcher}")
    hits = search(*records, Search(searcher, rounds, most_hits=most))
    assert sure(hits, "q")["target"].tolist() == NEAR[:most]
    assert sure(hits, "stranger")["target"].tolist() == ["other7"]
    assert hits.loc[0, ["identity", "query_start", "query_end"]].tolist() == [1, 1, 120]


def test_a_long_query_is_searched_in_pieces(records, tmp_path):
    queries, database = records
    long = protein(random.Random(5), 1950) + queries["q"].sequence
    queries = read_fasta(write_fasta(tmp_path / "long.fasta", {"q": long}), print)
    hits = sure(search(queries, database, Search(rounds=1, max_evalue=0.01)), "q")
    assert hits["target"].tolist() == NEAR and hits["query_end"][0] == 2070


class Stopper(Observer):
    def __init__(self, after=None):
        self.after, self.heard = after, []

    def stage(self, what, n_done=0, n_all=0):
        self.heard.append(n_done)
        if n_done == self.after:
            raise KeyboardInterrupt


def test_a_stopped_search_resumes(records):
    with pytest.raises(KeyboardInterrupt):
        search(*records, ONE_ROUND, observer=Stopper(2))
    resumed, again, damaged, changed = (Stopper() for _ in range(4))
    hits = search(*records, ONE_ROUND, observer=resumed)
    assert hits.equals(search(*records, ONE_ROUND, observer=again))
    files = sorted(HitCache.of().folder.iterdir())
    files[0].write_bytes(files[0].read_bytes()[:20])
    assert hits.equals(search(*records, ONE_ROUND, observer=damaged))
    del records[1]["near0"]
    hits = search(*records, ONE_ROUND, observer=changed)
    assert sure(hits, "q")["target"].tolist() == NEAR[1:]
    assert [x.heard for x in (resumed, again, damaged, changed)] == [
        [2, 3],
        [],
        [2, 3],
        [0, 2, 3],
    ]
    HitCache.of().trim(2 * 4096)
    assert len({*HitCache.of().folder.iterdir()} - {*files}) == 2
    assert not any(path.exists() for path in files)


def test_processes_share_the_queries(records):
    hits = search(*records, ONE_ROUND, jobs=2)
    HitCache.of().trim(0)
    assert hits.equals(search(*records, ONE_ROUND))


def test_blast_is_missing(records, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="ncbi-blast"):
        search(*records, Search("psiblast"))


def hits_in(tmp_path, records, text, notify=print):
    (tmp_path / "hits.txt").write_text(text)
    return read_hits([tmp_path / "hits.txt"], *records, notify)


@pytest.mark.parametrize(
    "text",
    [
        "q\tsp|near1|X\t90.0\t9\t1\t0\t3\t99\t1\t9\t0.02\t30\n\nSearch has CONVERGED!\n"
        "q\tnear1\t95.0\t9\t1\t0\t3\t99\t1\t9\t1e-30\t80\n",
        "q,near1,0.9,9,1,0,3,99,1,9,2.000E-02,30\r\n",
        "q;near1;90,0;9;1;0;3;99;1;9;0,02;30\n",
        "# Fields: evalue, subject id, query id, % identity, q. start\n0.02\tnear1\tq\t90\t3\n",
        "query\ttarget\tfident\tqstart\tevalue\nq\tnear1\t0.9\t3\t0.02\n",
    ],
)
def test_tables_of_blast_and_mmseqs(tmp_path, records, text):
    (row,) = hits_in(tmp_path, records, text).itertuples()
    assert (row.query, row.target, row.evalue, row.query_start) == ("q", "near1", 0.02, 3)
    assert row.identity == pytest.approx(0.9)


@pytest.mark.parametrize("form", ["targets", "domains"])
def test_tables_of_hmmer(tmp_path, records, form):
    amino, blocks, table = pyhmmer.easel.Alphabet.amino(), [], io.BytesIO()
    for name in ("queries.fasta", "database.fasta"):
        with pyhmmer.easel.SequenceFile(tmp_path / name, digital=True, alphabet=amino) as file:
            blocks.append(file.read_block())
    found = next(pyhmmer.phmmer(blocks[0][0], blocks[1], cpus=1))
    found.write(table, format=form)
    hits = hits_in(tmp_path, records, table.getvalue().decode())
    assert sure(hits, "q")["target"].tolist() == NEAR
    assert hits["evalue"][0] == pytest.approx(found[0].evalue, rel=0.1, abs=0)


def test_a_table_that_does_not_fit(tmp_path, records):
    row, notices = "\t90\t9\t1\t0\t3\t99\t1\t9\t0.02\t30\n", []
    assert len(hits_in(tmp_path, records, f"q\tnear1{row}q\tlost{row}", notices.append)) == 1
    assert "`lost` is not in the database" in notices[0].message
    with pytest.raises(InputError, match="`lost` is not in the queries"):
        hits_in(tmp_path, records, f"lost\tnear1{row}")
    with pytest.raises(InputError, match=r"hits.txt:2: error\[bad-hits"):
        hits_in(tmp_path, records, f"q\tnear1{row}q\tnear2\t90\n")
