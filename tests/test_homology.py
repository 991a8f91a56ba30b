"""Homology Induction, from files to ranked and explained hits."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli_json, codes
from proteins import protein, write_fasta
from sklearn.metrics import roc_auc_score

import ilpbridge
from ilpbridge.bio.homology.induction import Verdict
from ilpbridge.bio.homology.ranking import rerank
from ilpbridge.bio.homology.weights import SHIPPED, Setting, best_setting
from ilpbridge.cover import bits
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.signs import Conditions, chances, learn_signs
from ilpbridge.report.homology import to_json

N_FAMILIES = 12


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Each family has a keyword, 3 sure hits, and 3 that E-values cannot tell from 3 strangers.

    The fourth stranger has the family's fold. `lonely` has no hits, and `unsure` no sure ones.
    """
    folder, chance = tmp_path_factory.mktemp("homology"), random.Random(0)
    names = [f"d{family}_{n}" for family in range(N_FAMILIES) for n in range(7)]
    queries = [*names[::7], "lonely", "unsure"]
    hits = [("unsure", "d1_1", 2.0), ("unsure", "d2_1", 0.5)]
    for family in range(N_FAMILIES):
        strangers = [(family + n) % N_FAMILIES for n in (2, 3, 4)] + [family ^ 1]
        doubtful = [f"d{family}_{n}" for n in (3, 4, 5)] + [f"d{other}_6" for other in strangers]
        hits += [(f"d{family}_0", f"d{family}_{n}", 1e-20) for n in range(3)]
        hits += [(f"d{family}_0", name, 10 ** chance.uniform(-2, 1)) for name in doubtful]
    families = {name: int(name[1:-2]) for name in names}
    texts = {
        "hits": [f"{q}\t{t}\t50\t9\t1\t0\t1\t9\t1\t9\t{evalue}\t30" for q, t, evalue in hits],
        "annotations": ["Entry\tKeywords"]
        + [f"P{name}\tIt's <kind> {family};Common" for name, family in families.items()],
        "map": [f"{name},P{name}" for name in names],
        "truth": [f"{name} a.{1 + f // 2}.{1 + f % 2}.1" for name, f in families.items()],
    }
    files = {name: folder / f"{name}.txt" for name in texts}
    for name, lines in texts.items():
        files[name].write_text("".join(f"{line}\n" for line in lines))
    for name, own in (("queries", queries), ("database", names)):
        files[name] = write_fasta(folder / f"{name}.fa", {x: protein(chance, 60) for x in own})
    return files


@pytest.fixture(scope="module")
def found(study):
    folder = study["map"].parent
    return ilpbridge.homology(**study, write_task=folder / "task", report=folder / "page.html")


def test_rules_lift_the_true_hits(found):
    frame = found.to_frame()
    pairs = frame[frame["truth"].notna()]
    assert len(pairs) == 6 * N_FAMILIES  # without those of the same fold
    for name, scores in (("search", -pairs["evalue"]), ("all", pairs["score"])):
        assert found.auroc[name] == pytest.approx(roc_auc_score(list(pairs["truth"]), scores))
    assert found.auroc["search"] < 0.7 < 0.9 < found.auroc["all"]
    assert found.scored["all"].chi_square(found.scored["search"]) < 0.01
    row = frame[(frame["query"] == "d3_0") & (frame["target"] == "d3_4")].iloc[0]
    assert row["rule"] == r"homologous(d3_0, Protein) :- keyword(Protein, 'it\'s <kind> 3')."
    assert row["english"] == (
        "A protein is homologous to d3_0 if the protein has the keyword it's <kind> 3."
    )
    assert not frame["sequence_rule"].str.contains("keyword").any()


def test_queries_without_hits_or_rules(found):
    frame = found.to_frame().set_index("query")
    assert frame.loc["lonely", "zone"] == "no hits"
    assert frame.loc["unsure", "target"].tolist() == ["d2_1", "d1_1"]
    assert [each.status for each in found.queries[-3:]] == ["ranked", "no-hits", "no-rules"]
    assert codes(found) == ["no-hits", "no-rules"]


def test_no_query_has_a_hit(study, tmp_path):
    (tmp_path / "none.txt").write_text("# 0 hits found\n")
    found = ilpbridge.homology(
        **study | {"hits": tmp_path / "none.txt"}, report=tmp_path / "a.html"
    )
    assert set(found.to_frame()["zone"]) == {"no hits"}
    assert codes(found) == ["no-hits", "not-scored"]
    assert json.loads(to_json(found))["queries"][0]["status"] == "no-hits"


def test_the_page_keeps_text_as_text(study, found):
    page = (study["map"].parent / "page.html").read_text()
    assert "&lt;kind&gt;" in page and "<kind>" not in page and "<svg" in page
    assert f"{found.auroc['all']:.3f}" in page


def test_prolog_proves_the_same_counts_on_the_written_task(study, found):
    task = study["map"].parent / "task"
    rules = [rule for query in found.queries[:2] for rule in query.rules]
    assert max(len(rule.literals) for rule in rules) > 3
    with ilpbridge.load(task) as session:
        session.theory = ilpbridge.Theory("\n".join(rule.text for rule in rules))
        proved = session.assess().rules
    assert [(x.positives, x.negatives) for x in proved] == [
        (x.positives, x.negatives) for x in rules
    ]
    assert (
        ilpbridge.predict(task / "rules.pl", task, task / "twilight.pl").to_frame().shape[0] == 84
    )


def test_a_querys_own_truth_has_no_part_in_its_scores():
    random, n = np.random.default_rng(0), 300
    is_true, families = random.random(n) < 0.5, random.choice([*"abc"], n)
    verdict = Verdict([], random.normal(is_true, 1), [None] * n)
    hits = pd.DataFrame({"evalue": 10 ** random.normal(-1 * is_true, 1), "superfamily": families})
    hits["query"] = families
    right, wrong = (
        rerank(hits.assign(truth=pd.array(truth)), [(verdict, verdict)], None, 0)[0]["score"]
        for truth in (is_true, is_true ^ (families == "a"))
    )
    assert ((right == wrong) == (families == "a")).all()


def test_a_doubtful_hit_is_accepted_if_its_query_has_more_of_them_than_chance_gives():
    hits = pd.DataFrame({"query": ["poor", *["rich"] * 30], "evalue": 0.5, "superfamily": ""})
    verdict = Verdict([], np.zeros(len(hits)), [None] * len(hits))
    ranked, _ = rerank(hits.assign(truth=pd.NA), [(verdict, verdict)], None, 0)
    assert ranked["accepted"].tolist() == [False, *[True] * 30]


def test_a_query_owes_nothing_to_the_others(study, tmp_path):
    write_fasta(tmp_path / "one.fa", {"d5_0": "MKLV"})
    plain = ilpbridge.homology(**study | {"truth": None}).to_frame()
    alone = ilpbridge.homology(**study | {"queries": tmp_path / "one.fa"}).to_frame()
    own = plain[plain["query"] == "d5_0"].reset_index(drop=True)
    pd.testing.assert_frame_equal(alone.drop(columns="truth"), own)


def test_the_best_setting_is_that_of_brute_force():
    random = np.random.default_rng(0)
    is_true = random.random(200) < 0.4
    search, evidence, prior = (random.normal(is_true, 1).round(1) for _ in range(3))
    weight, threshold = best_setting(search, evidence, prior, is_true, SHIPPED["all"])
    scores = search + weight * evidence
    others = [roc_auc_score(is_true, search + w * evidence) for w in (0, 0.5, 1, 2, 4)]
    assert roc_auc_score(is_true, scores) >= max(others)
    scores += prior
    errors = [((scores >= cut) != is_true).sum() for cut in (threshold, *scores)]
    assert errors[0] == min(errors)
    assert best_setting(search[:9], evidence[:9], prior[:9], is_true[:9], Setting(7, 8)) == (7, 8)


def test_a_conjunction_is_found_where_single_conditions_are_weak():
    truths = np.random.default_rng(0).random((30, 640)) < 0.4
    is_positive = truths[4] & truths[9]
    conditions = Conditions(
        np.array(list(map(bits.pack, truths))), np.arange(30), np.ones(30, bool)
    )
    signs = learn_signs(conditions, bits.pack(is_positive), bits.pack(~is_positive))
    assert set(signs[0].conditions) == {4, 9}
    votes = sum(sign.weight * truths[list(sign.conditions)].all(axis=0) for sign in signs)
    others = votes[~is_positive]
    beaten = [(others > vote).sum() + (others == vote).sum() / 2 + 0.5 for vote in votes]
    assert chances(signs, bits.pack(~is_positive)) * (len(others) + 1) == pytest.approx(beaten)


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("annotations", "Entry\tKeywords\nQ1\tZinc\n", "unmatched-annotations"),
        ("annotations", "Gene\tKeywords\nPd0_0\tZinc\n", "bad-annotations"),
        ("map", "nobody\tPd0_0\n", "unmatched-map"),
        ("truth", "nobody a.1.1.1\n", "unmatched-truth"),
    ],
)
def test_files_that_do_not_fit_are_refused(study, tmp_path, name, text, code):
    (tmp_path / "other.tsv").write_text(text)
    with pytest.raises(InputError, match=code):
        ilpbridge.homology(**study | {name: tmp_path / "other.tsv"})


def test_the_command_searches_several_files(tmp_path):
    example = ROOT / "examples" / "homology"
    extra = write_fasta(tmp_path / "extra.fasta", {"extra": protein(random.Random(0))})
    result = cli_json(
        *("homology", example / "queries.fasta", "--database", example / "proteins.fasta", extra),
        *("--annotations", example / "proteins.tsv", "--jobs", 1, "-o", tmp_path / "hits.csv"),
        XDG_CACHE_HOME=str(tmp_path),
    )
    best = result["queries"][1]["twilight"][0]
    assert (best["target"], best["accepted"]) == ("P03069", True)  # another leucine zipper
    assert "db_ref" in best["rule"] and best["english"] in (tmp_path / "hits.csv").read_text()
