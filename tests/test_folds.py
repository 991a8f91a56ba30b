"""The protein-fold study: its background, its protocol and what it writes."""

import cmath
import csv
import functools
import math
import random
import re
import shlex

import numpy as np
import pytest
from helpers import ROOT, cli, cli_json
from test_report import assert_sound, read

from ilpbridge import IlpError, Session, Theory, folds
from ilpbridge.bio.folds import likeness, task
from ilpbridge.bio.folds.domains import Domain, read_domains
from ilpbridge.bio.folds.elements import find_elements, spans, topology
from ilpbridge.bio.folds.samples import draw_samples, without_copies
from ilpbridge.bio.residues import AMINO_ACIDS
from ilpbridge.bio.run import Run
from ilpbridge.bio.scop import read_scop
from ilpbridge.bio.secondary import Chain

EXAMPLE = ROOT / "examples" / "folds"
CHAINS, NEW = EXAMPLE / "ss.txt", EXAMPLE / "new.txt"
GLOBIN_RULE = "fold('Globin-like', D) :- adjacent(D, H1, H2, 1, h, h), has_pro(H2)."


def random_chain(chance, name, runs=None):
    runs = runs or [
        chance.choice("HE") * chance.randint(2, 12) for _ in range(chance.randint(0, 6))
    ]
    states = "C" + "".join(run + "T" * chance.randint(1, 7) for run in runs)
    return Chain(name, "".join(chance.choices(AMINO_ACIDS, k=len(states))), states)


@pytest.fixture
def labels(data, tmp_path):
    """SCOP's lines for the example's chains."""
    chains = re.findall(r">(\w+):(\w):sequence", CHAINS.read_text())
    wanted = tuple(f"d{entry}{chain}_".lower() for entry, chain in chains)
    lines = (data / "bio" / "folds" / "scop_lookup.tsv").read_text().splitlines(keepends=True)
    path = tmp_path / "labels.tsv"
    path.write_text("".join(line for line in lines if line.startswith(wanted)))
    return path


def example_domains(labels):
    return read_domains([CHAINS], read_scop([labels]), Run())


def test_elements_and_their_measures():
    chain = Chain("d", "AAPLKLKLAAGGGIVIVIAAAA", "CHHHGGGCCEECTEEBEECGGG")
    assert spans(chain) == [("h", 1, 7), ("e", 13, 18)]
    helix, strand = find_elements([Chain("c", "WWWWW", "HHHHH"), chain]).iloc[1:].itertuples()
    assert (helix.has_pro, helix.before, helix.after, strand.has_pro) == (True, -1, 6, False)
    assert (strand.name, strand.after, strand.hydrophobicity) == ("d/e2", -1, 1.26)
    values = [0.62, 0.12, 1.06, -1.5, 1.06, -1.5]
    moment = abs(sum(x * cmath.exp(1j * math.radians(100 * n)) for n, x in enumerate(values))) / 6
    assert helix.moment == round(moment, 2)


def test_likeness_is_that_of_the_best_alignment():
    chance = random.Random(0)
    chains = [random_chain(chance, str(number)) for number in range(25)]
    every = likeness._Elements.of(chains)

    def gain(one, other, i, j):
        weight = math.sqrt(one.weights[i] * other.weights[j]) * (
            one.is_helix[i] == other.is_helix[j]
        )
        return weight * (1 - np.abs(one.traits[i] - other.traits[j]).sum())

    @functools.cache
    def best(a, b, i, j):
        if not i or not j:
            return 0
        matched = best(a, b, i - 1, j - 1) + gain(own[a], own[b], i - 1, j - 1)
        return max(best(a, b, i - 1, j), best(a, b, i, j - 1), matched)

    own, found = [every.only(n) for n in range(len(chains))], likeness.likeness(chains, chains[:4])
    assert not all(map(topology, chains))
    for (a, b), percent in np.ndenumerate(found):
        total = best(a, b, len(own[a].chain), len(own[b].chain))
        mean = (own[a].weights.sum() + own[b].weights.sum()) / 2
        assert percent == pytest.approx(100 * total / (mean or 1), abs=0.51)
        pairs = likeness.matches(chains[a], chains[b])
        assert sum(gain(own[a], own[b], i - 1, j - 1) for i, j in pairs) == pytest.approx(
            total, abs=1e-3
        )


def test_copies_and_mutants_are_used_once(labels):
    domains, notices = example_domains(labels), []
    chain, fold = domains[0].chain, domains[0].fold
    mutant = Chain("mutant", f"{chain.sequence[3:40]}W{chain.sequence[41:]}", chain.states[3:])
    given = [*domains, Domain(chain, fold), Domain(mutant, fold)]
    assert without_copies(given, notices.append) == domains
    assert [each.code for each in notices] == ["redundant-domains"]


def test_the_background_does_not_depend_on_the_labels(monkeypatch, labels):
    monkeypatch.setattr(task, "MOST_TEMPLATES", 9)
    (sample,) = draw_samples(example_domains(labels), ["a.1"], {}, 0)
    swapped = sample._replace(positives=sample.negatives, negatives=sample.positives)
    ours, theirs = (task.learning_texts([x], 0, has_contacts=False) for x in (sample, swapped))
    assert [name for name in ours if ours[name] != theirs[name]] == ["folds.f", "folds.n"]


@pytest.mark.parametrize("method", ["rules", "tree", "ensemble"])
def test_no_rule_names_a_domain_that_was_held_out(method, labels):
    study = folds(CHAINS, labels=labels, fold="a.1", method=method, splits=3, jobs=1)
    (globins,), n_named = study.folds, 0
    assert study.accuracy > 0.75 and study.to_frame().domains.tolist() == [20]
    names = np.array(globins.domains)
    assert [f"fold('Globin-like', {x})" for x in names] == globins.validation.held_out.examples
    for number, learned in enumerate(globins.validation.folds):
        named = set(re.findall(r"resembles\(\w+, (\w+),", learned.theory.text))
        assert named <= set(names[globins.validation.fold_of != number])
        n_named += len(named)
    assert n_named


def test_the_command_classifies_reports_and_writes_a_task(tmp_path, labels):
    folder, page_path, table = (tmp_path / name for name in ("globins", "out.html", "new.csv"))
    given = [CHAINS, "--labels", labels, "--top", 1, "--classify", NEW, "--splits", 2, "--jobs", 1]
    found = cli_json("folds", *given, "--write-task", folder, "--report", page_path, "-o", table)
    (globins,) = found["folds"]
    assert found["accuracy"] == globins["accuracy"] == globins["test"]["accuracy"]
    assert not found["messages"]
    verdicts = {row["domain"]: row["fold"] for row in csv.DictReader(table.open())}
    assert verdicts["3G46:A"] == "a.1" and verdicts["1MQV:A"] == verdicts["1PBY:C"] == ""

    page = read(page_path)
    assert_sound(page)
    assert shlex.split(page.part("command"))[:2] == ["ilpbridge", "folds"]
    assert "--top 1" in page.part("command")
    assert page.all("article//svg/g[@class='h matched']")

    expected = [
        each.fold == "a.1"
        for each in example_domains(labels)
        if topology(each.chain)[:2] == "hh"
        and "P" in each.chain.sequence[slice(*spans(each.chain)[1][1:])]
    ]
    with Session(folder) as session:
        assert not [each for each in session.check() if each.level != "note"]
        assert session.learn().clauses == globins["clauses"]
        covers = session.assess(Theory(GLOBIN_RULE)).train
    assert (covers.tp, covers.fp) == (sum(expected), len(expected) - sum(expected)) and covers.tp
    (tmp_path / "script").write_text(f"{GLOBIN_RULE}\n")
    typed = cli("shell", folder, "--script", tmp_path / "script")
    assert f"Covers: {covers.tp} positive" in typed.stdout, typed.stderr


def test_several_folds_with_odd_names_and_the_marks_of_a_rule(tmp_path):
    chance, rows = random.Random(1), ["id\tfold\tsequence\tdssp"]
    for number in range(16):
        first = ["E" * 5, "H" * 9] if number % 2 else ["H" * 9, "E" * 5]
        rest = [chance.choice("HE") * chance.randint(5, 20) for _ in range(chance.randint(1, 9))]
        chain = random_chain(chance, f"<b>'), halt, ('é{number}", first + rest)
        rows.append(f"{chain.name}\td.{1 + number % 2}\t{chain.sequence}\t{chain.states}")
    (tmp_path / "d.tsv").write_text("\n".join(rows), encoding="utf-8")
    (tmp_path / "names").write_text("d.1\t<i>5' cap\n")
    options = {"labels": tmp_path / "names", "splits": 2, "jobs": 1, "write_task": tmp_path / "t"}
    study = folds(tmp_path / "d.tsv", report=tmp_path / "out.html", **options)
    assert [each.name for each in study.folds] == ["<i>5' cap", "d.2"]
    assert_sound(read(tmp_path / "out.html"))
    assert read(tmp_path / "out.html").all("h3[@id='fold-d.1']") == ["d.1 <i>5' cap"]
    for each in study.folds:
        assert each.result.train.accuracy == 1
        assert {strip.marked for strip in each.drawings[0].strips} <= {
            frozenset({1}),
            frozenset({1, 2}),
        }
    for folder, n_examples in ((tmp_path / "t", 32), (tmp_path / "t" / "d.2", 16)):
        with Session(folder) as session:
            assert session.learn().train.correct == n_examples
    with pytest.raises(IlpError, match="file-exists"):
        folds(tmp_path / "d.tsv", **options)


def test_coordinates_bring_contacts_and_pairing(tmp_path, data):
    helical = ["1A8O:A", "2HHB:A", "2HHB:B", "2XHE:B", "1LCD:A"]
    mixed = ["d1ebfa1", "d1rp0a1", "d1ve9a1", "2XHE:A", "4ZHL:U"]
    lines = [f"{name} c.{number}\n" for number, own in ((1, helical), (2, mixed)) for name in own]
    (tmp_path / "labels").write_text("".join(lines))
    structures, options = data / "bio" / "folds" / "structures", {"splits": 2, "jobs": 1}
    folds(structures, labels=tmp_path / "labels", fold="c.2", write_task=tmp_path / "t", **options)
    rule = "fold(_, D) :- adjacent(D, Strand, _, _, e, h), pairs_with(Strand, 2, parallel)."
    with Session(tmp_path / "t") as session:
        assert not [each for each in session.check() if each.level != "note"]
        covers = session.assess(Theory(rule)).train
    assert (covers.tp, covers.fp) == (4, 0)  # the protease has only antiparallel sheets
