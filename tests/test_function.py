"""Data-Mining Prediction, on a made-up genome whose families decide the classes."""

import random
import re

import pandas as pd
import pytest
from helpers import ROOT, cli_json, swipl

import ilpbridge
from ilpbridge.assess.mined_rules import Attributes
from ilpbridge.bio.function.evidence import find_homologues
from ilpbridge.bio.function.inputs import Files, read_inputs
from ilpbridge.diagnostics import InputError
from ilpbridge.files import cache_home
from ilpbridge.report.function import as_file

LETTERS = "ACDEFGHIKLMNPQRSTVWY"
CLASSES = ["1.1", "1.2", "2.1", "2.2"]
N_FAMILIES, SIZE = 24, 6  # the last of each family has no class


def class_of(gene):
    return CLASSES[int(gene[1:].partition("_")[0]) % len(CLASSES)]


def mutated(sequence, rate, chance):
    return "".join(chance.choice(LETTERS) if chance.random() < rate else x for x in sequence)


def write_genome(folder, n_families=N_FAMILIES):
    """Each family has a relative in the database, and each gene has an entry of its own."""
    chance, genes, entries, hits = random.Random(0), {}, {}, []
    table = ["Entry\tKeywords"]
    for family in range(n_families):
        ancestor = "".join(chance.choices(LETTERS, k=90))
        own = [f"g{family}_{number}" for number in range(SIZE)]
        entries[f"R{family}"] = mutated(ancestor, 0.3, chance)
        table.append(f"R{family}\tit's {CLASSES[family % len(CLASSES)]}")
        for gene in own:
            genes[gene] = mutated(ancestor, 0.25, chance)
            entries[f"OWN{gene}"] = mutated(genes[gene], 0.02, chance)[2:] + "K"
            table.append(f"OWN{gene}\tgiveaway {class_of(gene)}")
            hits += [(gene, f"R{family}", 50, 1e-9)]
            hits += [(gene, other, 60, 1e-12) for other in own]
            hits += [(gene, f"OWN{other}", 98 if other == gene else 60, 1e-12) for other in own]
    texts = {
        "genes.fa": "".join(f">{n} secret {class_of(n)}\n{x}\n" for n, x in genes.items()),
        "db.fa": "".join(f">{name}\n{each}\n" for name, each in entries.items()),
        "db.tsv": "\n".join(table),
        "hits.tsv": "".join(
            f"{q}\t{t}\t{i}\t9\t0\t0\t1\t9\t1\t9\t{e}\t50\n" for q, t, i, e in hits
        ),
        "hmmer.tbl": "".join(f"{t} - {q} - {e} 50{' 0' * 12} -\n" for q, t, _, e in hits),
        "classes.csv": "".join(f"{n},{class_of(n)}\n" for n in genes if not n.endswith("_5")),
        "later.csv": "".join(f"{n},{'2.2' if n == 'g0_5' else class_of(n)}\n" for n in genes),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def genome(tmp_path_factory):
    return write_genome(tmp_path_factory.mktemp("genome"))


def study(genome, **options):
    files = {"database": "db.fa", "annotations": "db.tsv", "hits": "hits.tsv"}
    given = {name: genome / each for name, each in files.items()} | {"jobs": 1} | options
    return ilpbridge.function(genome / "genes.fa", genome / "classes.csv", **given)


@pytest.fixture(scope="module")
def found(genome):
    return study(genome, write_task=genome / "task", report=genome / "page.html")


def test_rules_find_the_classes_of_held_out_and_unassigned_genes(genome, found):
    assert found.genes == {"train": 80, "test": 40, "unassigned": N_FAMILIES}
    for level in found.levels:
        assert level.tested.score.accuracy == 1 and level.tested.score.coverage > 0.9
        assert level.tested.p_value < 1e-9 and level.best_hit.accuracy == 1
        assert any(rule.spans for rule in level.rules)
    made = found.to_frame()
    assert len(made) > 1.8 * N_FAMILIES and made["estimated_accuracy"].between(0.6, 1).all()
    assert all(map(str.startswith, made["gene"].map(class_of), made["class"]))
    assert made["english"].str.startswith("A gene is in the class").all()
    page = (genome / "page.html").read_text()
    assert made["gene"][0] in page and made["rule"][0] in page


def test_no_attribute_asks_that_two_measures_have_one_level(genome, monkeypatch):
    queries, of = [], Attributes.of
    monkeypatch.setattr(Attributes, "of", lambda found: queries.extend(found.queries) or of(found))
    study(genome, levels=1)
    assert [x for x in queries if "Level >= " in x]
    assert not [x for x in queries if x.count(", Level)") > 1]


def test_prolog_proves_what_the_rules_were_counted_to_cover(genome, found, tmp_path):
    rules = [rule for level in found.levels for rule in level.rules]
    text = as_file(found, ".pl")
    assert text.count(":-") == len(rules)
    (tmp_path / "rules.pl").write_text(
        ":- op(200, fy, #). modeh(_, _). modeb(_, _). set(_, _).\n"
        f":- include('{genome / 'task' / 'function.b'}').\n{text}"
    )
    goal = f"forall(clause(function(G, _), Body), (forall((member(G, {found.held_out}), once(Body)), write(x)), nl))"  # noqa: E501
    proved = swipl(goal, tmp_path / "rules.pl")
    assert list(map(len, proved.stdout.splitlines())) == [rule.test.predicted for rule in rules]


def test_own_entries_descriptions_and_held_out_classes_are_no_evidence(genome, found):
    facts = (genome / "task" / "facts.pl").read_text()
    assert "keyword('R0'" in facts and not re.search("OWN|giveaway|secret", facts)
    told = set(re.findall(r"^known_class\((\w+),", facts, re.MULTILINE))
    assert len(told) == found.genes["train"] and told.isdisjoint(found.held_out)
    assert not re.search(r"hit\((\w+),\1,", facts)


def test_own_entries_are_known_without_an_identity_too(genome):
    paths = ([genome / name] for name in ("classes.csv", "db.fa", "db.tsv"))
    inputs = read_inputs(Files(genome / "genes.fa", *paths), "function", print)
    targets = find_homologues(inputs, [genome / "hmmer.tbl"], None, print)["target"]
    assert not targets.str.startswith("OWN").any() and targets.str.startswith("R").any()


def test_go_terms_of_other_entries_are_classes_but_not_those_of_the_genes_own(genome, tmp_path):
    def with_terms(name):
        text = re.sub(
            r"(?:it's |giveaway )?(\d)\.(\d)", r"GO:00000\1\2", (genome / name).read_text()
        )
        (tmp_path / name).write_text(text.replace("Keywords", "Gene Ontology IDs"))
        return tmp_path / name

    given = {"database": genome / "db.fa", "hits": genome / "hits.tsv", "split": "cluster"}
    found = ilpbridge.function(
        genome / "genes.fa",
        with_terms("classes.csv"),
        annotations=with_terms("db.tsv"),
        write_task=tmp_path / "task",
        jobs=1,
        **given,
    )
    facts = (tmp_path / "task" / "facts.pl").read_text()
    assert "known_class('R0','GO:0000011')" in facts and "OWN" not in facts
    families = [gene.partition("_")[0] for gene in found.held_out]
    assert all(families.count(each) == SIZE - 1 for each in families)
    assert not re.search(r"hit\(\w+,g", facts)
    (level,) = found.levels
    assert level.tested.score.accuracy == 1 and any(rule.reaches for rule in level.rules)


def test_with_shuffled_classes_accuracy_falls_to_the_default(genome):
    for level in study(genome, shuffle=True).levels:
        assert level.tested.p_value > 0.05 and level.tested.score.coverage < 0.3
        assert level.tested.overall == pytest.approx(level.tested.default, abs=0.1)
        assert level.every_rule.correct <= level.tested.default * level.every_rule.predicted + 4


def test_the_written_task_is_an_ordinary_one(genome, found):
    task = genome / "task"
    with ilpbridge.load(task, test=task / "held_out.f") as session:
        assert [each for each in session.check() if each.level != "note"] == []
        assert session.learn().test.accuracy > 0.95
        assert len(session.predict(examples=task / "unassigned.pl").to_frame()) == N_FAMILIES


def test_connected_queries_are_no_products():
    with ilpbridge.load(ROOT / "examples" / "trains") as session:
        whole, parts = (session.mine(0.5, 4, connected=each).queries for each in (False, True))
    assert sorted(parts) == sorted(each for each in whole if each.count("has_car") == 1)
    assert 0 < len(parts) < len(whole)


def test_the_command_searches_and_a_later_release_scores_what_it_saved(tmp_path):
    genes, saved = write_genome(tmp_path, 12) / "genes.fa", tmp_path / "saved.csv"
    genes.write_text(genes.read_text().lower().replace("\n", "\r\n") + ">alone\r\nxxxxxxxu*\r\n")
    options = ["--classes", tmp_path / "classes.csv", "-o", saved, "--jobs", "1"]
    (tmp_path / "ilpbridge").mkdir()  # a cache with the kernels, but with no searches
    (tmp_path / "ilpbridge" / "kernels").symlink_to(cache_home() / "kernels")
    printed = cli_json("function", genes, *options, XDG_CACHE_HOME=str(tmp_path))
    assert printed["without_hits"] == ["alone"]
    assert printed["levels"][0]["accuracy"] > 0.9 and printed["levels"][0]["coverage"] > 0.7

    made = pd.read_csv(saved, dtype=str).query("gene != 'alone'")
    made.to_csv(saved, sep=";", index=False)
    later = ilpbridge.score_function(saved, genes, tmp_path / "later.csv").to_frame()
    assert later["predicted"].tolist() == made["level"].value_counts().sort_index().tolist()
    now = made["gene"].map(class_of).mask(made["gene"] == "g0_5", "2.2")
    made["right"] = list(map(str.startswith, now, made["class"]))
    assert later["correct"].tolist() == made.groupby("level")["right"].sum().tolist()
    assert not made["right"].all()


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("genes.fa", ">a\nMKV\n>a\nMKL\n", "duplicate-name"),
        ("genes.fa", ">g0_0\nATGGCGTTAACCGGTTAA\n", "dna-as-protein"),
        ("classes.csv", "b0001,1\n", "no-match"),
        ("classes.csv", "g0_0,1\n", "too-few-genes"),
        ("db.tsv", "Entry\tKeywords\nP1\tkinase\n", "unmatched-annotations"),
    ],
)
def test_bad_input_is_refused_before_any_search(tmp_path, name, text, code):
    (write_genome(tmp_path, 4) / name).write_text(text)
    with pytest.raises(InputError) as caught:
        study(tmp_path, hits=None)
    assert caught.value.diagnostic.code == code and caught.value.diagnostic.place.path.name == name


def test_a_written_task_is_never_overwritten(genome, found):
    with pytest.raises(InputError, match="file-exists"):
        study(genome, write_task=genome / "task")
