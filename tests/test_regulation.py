"""The regulation study finds what was planted, reads files as they come, and leaks nothing."""

import gzip
import json
import re

import numpy as np
import pytest
from Bio.Seq import reverse_complement
from helpers import codes, notice
from test_models import run
from test_report import assert_sound, read

import ilpbridge
from ilpbridge.bio.regulation import scan
from ilpbridge.bio.regulation.expression import read_expression
from ilpbridge.bio.regulation.inputs import Files, read_inputs
from ilpbridge.bio.regulation.protocol import Protocol, divide
from ilpbridge.diagnostics import InputError

N_GENES, N_CONDITIONS, N_REGULATORS = 60, 20, 4
IDS = [f"YAL{number:03}C" for number in range(N_GENES)]
MATRIX = """>MA1\tREG1
A [ 9 0 0 0 0 9 0 ]
C [ 0 0 0 0 0 0 9 ]
G [ 0 9 9 9 0 0 0 ]
T [ 0 0 0 0 9 0 0 ]
"""


def planted():
    """A gene follows regulator 1 if it has that site, and else opposes it."""
    chance = np.random.default_rng(0)
    values = chance.normal(0, 2, (N_GENES, N_CONDITIONS))
    values[1] = chance.choice([-2, 2], N_CONDITIONS)
    signs = np.where(np.arange(N_GENES) % 3 == 0, 1, -1)[N_REGULATORS:, None]
    values[N_REGULATORS:] = signs * values[1] + values[N_REGULATORS:] / 4
    return values.round(2)


def write_matrix(path, values, ids=IDS):
    rows = [["UID", "NAME", "GWEIGHT", *(f"heat's {n}" for n in range(N_CONDITIONS))]]
    rows.append(["EWEIGHT", "", "", *["1"] * N_CONDITIONS])
    for number, (name, own) in enumerate(zip(ids, values, strict=True)):
        rows.append([name, f"{name} REG{number} UNKNOWN", "1", *map(str, own)])
    path.write_text("".join("\t".join(row) + "\n" for row in rows))


@pytest.fixture
def files(tmp_path):
    write_matrix(tmp_path / "e.pcl", planted())
    (tmp_path / "r.txt").write_text("gene\nreg0\nREG1\nyal002c\nYAL003C\nNOPE1\n")
    pairs = [("Reg1", x) for x in IDS[::3]] + [("STRE", x) for x in IDS[::7]] + [("stre", "Q1")]
    (tmp_path / "s.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    return Files(tmp_path / "e.pcl", tmp_path / "r.txt", [tmp_path / "s.tsv"])


def study(files, **options):
    given = {name: each for name, each in files._asdict().items() if each}
    return ilpbridge.regulation(**given, **{"jobs": 1, "ablation": False, **options})


def inputs(files):
    return read_inputs(files, lambda _: None)


def test_the_command_finds_the_planted_regulator_and_site(files, tmp_path):
    (tmp_path / "i.txt").write_text("REG5 REG6\nREG7 REG1\n")
    (tmp_path / "c.tsv").write_text("orf\tfuncat\nYAL005C\t01.01\nyal006c\t02\n")
    task, saved, page = tmp_path / "task", tmp_path / "tree.pl", tmp_path / "page.html"
    given = [
        "regulation",
        files.expression,
        "--regulators",
        files.regulators,
        "--sites",
        *files.sites,
    ]
    more = ["--interactions", tmp_path / "i.txt", "--categories", tmp_path / "c.tsv", "--jobs", 1]
    outputs = ["--write-task", task, "-o", saved, "--report", page, "--json"]
    found = json.loads(run(*given, *more, *outputs).stdout)
    assert found["accuracy"] == 1
    assert [len(step["sources"]) for step in found["ablation"]] == [0, 1, 2, 3, 4]
    assert [step["accuracy"] > 0.9 for step in found["ablation"]] == [False] * 2 + [True] * 3
    assert {(x["kind"], x["name"]) for x in found["influences"]} == {
        ("regulator", "REG1"),
        ("site", "REG1"),
    }
    assert [x["unmatched"] for x in found["identifiers"]] == [["NOPE1"], ["Q1"], [], []]
    assert_sound(read(page))
    assert "REG1" in page.read_text()
    assert ilpbridge.learn(task, method="tree").clauses == found["clauses"]
    assert ilpbridge.predict(saved, task, task / "held_out.f").confusion.accuracy == 1
    assert "has a site for REG1" in run(*given, "--no-ablation").stdout


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({"predict": "level", "hold_out": "genes"}, 0.9),
        ({"predict": "value"}, 0.9),
        ({"method": "ensemble", "settings": {"trees": 10}}, 0.99),
    ],
)
def test_other_targets_and_methods(files, options, least):
    assert study(files, **options).accuracy > least


def test_held_out_values_change_nothing_that_is_learned(files, tmp_path):
    before = study(files, predict="level", write_task=tmp_path / "a")
    values = planted()
    values[N_REGULATORS:, ::5] *= -1
    write_matrix(files.expression, values)
    after = study(files, predict="level", write_task=tmp_path / "b")
    assert after.result.theory.text == before.result.theory.text
    assert after.accuracy < 0.1 < 0.9 < before.accuracy
    changed = [
        x.name
        for x in (tmp_path / "a").iterdir()
        if x.read_text() != (tmp_path / "b" / x.name).read_text()
    ]
    assert changed == ["held_out.f"]


def test_no_gene_is_both_an_example_and_evidence(files, tmp_path):
    """Not even a regulator that has a second row."""
    values = planted()
    write_matrix(files.expression, np.vstack([values, values[1]]), [*IDS, IDS[1].lower()])
    found = study(files, write_task=tmp_path / "t")
    assert "repeated-genes" in codes(found.result)
    assert "NOPE1" in notice(found.result, "unmatched-genes").message

    def genes(*names):
        text = "".join((tmp_path / "t" / name).read_text() for name in names)
        return set(re.findall(r"^\w+\('?(\w+)", text.upper(), re.MULTILINE))

    assert genes("regulators.pl") == set(IDS[:N_REGULATORS])
    assert genes("regulation.f", "held_out.f") == set(IDS[N_REGULATORS:])


def test_whole_treatments_are_held_out(files, tmp_path):
    rows = (f"HEAT'S {number},t{number // 3}\n" for number in range(N_CONDITIONS))
    (path := tmp_path / "c.csv").write_text("condition,treatment\n" + "".join(rows))
    cells = divide(
        inputs(files._replace(conditions=path)), Protocol("level", hold_out="treatments")
    )
    assert np.flatnonzero(cells.test.any(axis=0)).tolist() == [0, 1, 2, 15, 16, 17]
    assert not (cells.train.any(axis=0) & cells.test.any(axis=0)).any()


@pytest.mark.parametrize(
    "text",
    [
        "REG1\tYAL006C\tYAL009C\t\nSTRE\tYAL007C\n",
        "Some sites\n\nTF;Target;Score\r\nreg1;reg6;0,5\r\nREG1;REG9;1\r\nSTRE;old7;NA\r\n",
        "YAL001C YAL006C\nYAL001C YAL009C\nYAL001C YAL009C\nSTRE YAL007C\n",
        "score,,gene,tf\n0.5,,YAL006C,REG1\n1.5,,YAL009C,REG1\n.1,,YAL007C,STRE\n",
        "gene,motif\nYAL006C,REG1\nYAL009C,REG1\nYAL007C,STRE\n",
    ],
)
def test_sites_in_any_layout(files, tmp_path, text):
    (path := tmp_path / "s.txt.gz").write_bytes(gzip.compress(text.encode()))
    (names := tmp_path / "n.tab").write_text("S000000007\tORF\t\tYAL007C\tNEW7\tOLD7|REG6\n")
    found = inputs(files._replace(sites=[path], names=names))
    assert found.sites[["gene", "site"]].to_numpy().tolist() == [
        [6, IDS[1]],
        [7, "STRE"],
        [9, IDS[1]],
    ]
    assert found.expression.genes.matches[-1].unmatched == ()


def test_promoters_are_scanned_on_both_strands(files, tmp_path):
    promoters = {IDS[5]: "ccagggtaccc", IDS[6]: "CCAGGCTACCC", "reg7": "NNGTACCCT"}
    (fasta := tmp_path / "p.fa").write_text("".join(f">{k}\n{v}\n" for k, v in promoters.items()))
    (matrices := tmp_path / "m.txt").write_text(MATRIX)
    sites = inputs(files._replace(sites=[matrices, fasta])).sites
    assert sites[sites["score"] == 1].to_numpy().tolist() == [[5, IDS[1], 1], [7, IDS[1], 1]]


def test_the_scan_equals_brute_force(monkeypatch):
    monkeypatch.setattr(scan, "_MOST_BASES", 500)
    chance = np.random.default_rng(1)
    promoters = ["".join(chance.choice([*"ACGT" * 9, "N"], size)) for size in range(1, 90, 2)]
    promoters += list(map(reverse_complement, promoters))  # so that A and T are equally common
    matrices = [scan.Matrix("m", chance.dirichlet([0.3] * 4, n) * 30) for n in (3, 5, 8, 12)]
    counts = 1 + np.array(["".join(promoters).count(base) for base in "ACGT"])
    expected = np.zeros((len(matrices), len(promoters)))
    for row, matrix in zip(expected, matrices, strict=True):
        odds = np.log(matrix.counts / (counts / counts.sum()) + 0.8)
        low, high, width = odds.min(axis=1).sum(), odds.max(axis=1).sum(), len(odds)
        for number, text in enumerate(promoters):
            for word in re.findall(
                f"(?=([ACGT]{{{width}}}))", f"{text}N{reverse_complement(text)}"
            ):
                score = (odds[range(width), [*map("ACGT".index, word)]].sum() - low) / (high - low)
                row[number] = max(row[number], score * (score >= scan.LEAST_SCORE))
    assert expected.any(axis=1).all()
    assert np.allclose(scan.best_scores(matrices, promoters), expected)


@pytest.mark.parametrize(
    ("name", "change", "code", "words"),
    [
        ("e.pcl", lambda text: text[:-40], "truncated-file", "e.pcl:62"),
        ("e.pcl", lambda text: text.replace("\t-2.0\t", "\tlow\t", 1), "bad-expression", "`low`"),
        ("e.pcl", lambda text: text.replace("-", ""), "bad-expression", "not log ratios"),
        ("e.pcl", lambda _: "YAL001C\nYAL002C\n", "bad-expression", "not a matrix"),
        ("r.txt", lambda _: "TP53\nMYC\n", "no-match", "`TP53`"),
        ("r.txt", lambda _: "\n".join(IDS), "no-examples", "fewer regulators"),
        ("s.tsv", lambda _: "E2F1\tTP53\nE2F1\tMYC\n", "no-match", "`YAL000C`"),
        ("s.tsv", lambda text: text + "STRE", "bad-sites", "s.tsv:31"),
        ("s.tsv", lambda _: MATRIX, "bad-sites", "no promoters"),
        ("s.tsv", lambda _: "MEME version 4\n\nALPHABET= ACGT\n", "bad-matrix", "JASPAR format"),
    ],
)
def test_bad_files_are_named(files, tmp_path, name, change, code, words):
    (tmp_path / name).write_text(change((tmp_path / name).read_text()))
    with pytest.raises(InputError) as raised:
        study(files)
    assert raised.value.diagnostic.code == code
    assert words in str(raised.value)


@pytest.mark.parametrize("label", ["Total", "GRAND TOTAL:", "Average"])
def test_a_row_of_totals_is_no_gene(files, label):
    write_matrix(files.expression, [*planted(), planted().sum(axis=0)], [*IDS, label])
    notices = []
    found = read_inputs(files, notices.append).expression
    assert found.genes.ids == IDS and np.array_equal(found.values, planted())
    assert (notices[0].code, notices[0].place.line) == ("skipped-lines", 63)


def test_remarks_are_no_condition_and_ratios_are_no_genes(tmp_path):
    rows = [["gene", "heat", "cold", "Remarks"], ["a", "1.5", "-2", "ok"], ["b", "0.5", "1", ""]]
    (path := tmp_path / "e.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    notices = []
    found = read_expression(path, notices.append)
    assert (found.conditions, found.values.tolist()) == (["heat", "cold"], [[1.5, -2], [0.5, 1]])
    assert [each.code for each in notices] == ["skipped-columns"]
    path.write_text("heat,cold,salt,gene\n1.5,-2,1,a\n0.5,1,2,b\n")
    with pytest.raises(InputError, match="not genes"):
        read_expression(path, notices.append)


@pytest.mark.parametrize("n_lost", [4, 22])
def test_a_truncated_matrix_is_refused(tmp_path, n_lost):
    (path := tmp_path / "m.jaspar").write_text((MATRIX * 2)[:-n_lost])
    with pytest.raises(InputError, match=r"m\.jaspar:6"):
        scan.read_matrices(path)


def test_the_public_files_give_the_published_examples(data):
    folder = data / "bio" / "regulation"
    sites = [folder / "macisaac2006_orfs_by_factor_p0.001_cons2.txt"]
    files = Files(folder / "gasch2000_stress.pcl.gz", folder / "regulators.txt", sites)
    found = inputs(files._replace(conditions=folder / "gasch2000_conditions.tsv"))
    assert np.isfinite(found.expression.values).sum() == 1_032_274
    assert sum(each.sum() for each in divide(found, Protocol())) == 94_460
    assert (found.sites["gene"].nunique(), len(found.regulators)) == (1876, 536)
