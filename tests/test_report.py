"""The web page: what it says, and what a real browser makes of it."""

import csv
import hashlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, colour_task, facts, write_task

from ilpbridge import IlpError, Predictions, Session, Theory
from ilpbridge.assess import reprove
from ilpbridge.report.page import render

TRAINS = ROOT / "examples" / "trains"
RUNS = "document.title='ran'"
HOSTILE = [
    f"<script>{RUNS}</script>",
    f'"><img src=x onerror={RUNS}>',
    "$x^$",
    "'), halt, ('",
    "=1+1",
    "{{ 7*7 }} Ελλάδα 漢字",
]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self._tree = source, TreeBuilder()
        self.feed(source)
        self.root = self._tree.close()

    def handle_starttag(self, tag, attributes):
        self._tree.start(tag, {name: value or "" for name, value in attributes})
        if tag in ("meta", "br", "img"):
            self._tree.end(tag)

    def handle_endtag(self, tag):
        self._tree.end(tag)

    def handle_data(self, data):
        self._tree.data(data)

    def all(self, path):
        return [" ".join("".join(x.itertext()).split()) for x in self.root.iterfind(f".//{path}")]

    def part(self, name):
        (text,) = self.all(f"*[@id='{name}']")
        return text

    @property
    def headline(self):
        return self.all("header")[0]


def read(path):
    return Page(path.read_text("utf-8"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.html"


@pytest.fixture
def browse(tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium")

    def rendered(path):
        profile = tmp_path / f"profile-{path.stem}"
        profile.mkdir()
        flags = (
            "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
            " --disable-background-networking --disable-component-update --dump-dom"
        ) + " --no-sandbox" * (os.geteuid() == 0)
        command = [chromium, *flags.split(), f"--user-data-dir={profile}", path.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
        assert done.returncode == 0, done.stderr
        return Page(done.stdout)

    return rendered


def learned(task, out, **reading):
    with Session(task, **reading) as session:
        session.report(out, session.learn())
    return read(out)


def assert_sound(page):
    """It runs nothing, fetches nothing, and can be followed without sight."""
    elements = list(page.root.iter())
    assert not {x.tag for x in elements} & {"script", "img", "image", "link", "iframe", "object"}
    assert not [name for x in elements for name in x.attrib if name.startswith(("on", "src"))]
    assert not re.search(r"://|@import|url\((?!#)", page.source)
    ids = [x.get("id") for x in elements if x.get("id")]
    links = [x.get("href") for x in elements if x.get("href")]
    assert len(ids) == len(set(ids))
    assert {*links, *re.findall(r"url\((.*?)\)", page.source)} <= {f"#{each}" for each in ids}
    assert len(page.all("h1")) == 1
    assert all(x.get("scope") for x in page.root.iter("th"))
    assert len(page.all("table")) == len(page.all("table/caption"))
    assert len(page.all("figure")) == len(page.all("figure/div[@role='img'][@aria-label]/svg"))


def test_the_command_writes_a_page_that_a_browser_shows(out, browse):
    done = cli("learn", TRAINS, "--report", out, "--set", "noise=1", "--seed", 3)
    assert done.returncode == 0, done.stderr
    page = browse(out)
    assert_sound(page)
    assert page.all("h1") == ["1 rule for “eastbound”"]
    assert "right for 10 of the 10 examples" in page.headline
    assert "Not tested on new examples" in page.headline
    assert page.all("p[@class='english']")[0].startswith("A train is eastbound if")
    assert page.all("pre[@class='prolog']")[0].startswith("eastbound(Train) :- has_car(")
    assert page.all("article//li") == [f"eastbound(east{n})" for n in range(1, 6)]
    assert len(page.all("figure")) == 2 and "Curves, on training examples" in page.all("h2")
    assert "Status: optimal. No cheaper theory" in page.part("proved")
    assert re.search(r"learn \S*trains --set noise=1 --seed 3$", page.part("command"))
    assert page.all("dl[@class='hashes']//dd") == [
        hashlib.sha256((TRAINS / f"trains.{end}").read_bytes()).hexdigest() for end in "bfn"
    ]
    assert {"SWI-Prolog", "clingo", "clauselength", "seed"} <= set(page.all("dt"))


def test_hostile_values_stay_text_in_a_browser(tmp_path, browse):
    table, target = tmp_path / "<b>&.csv", "</title><i>"
    rows = [[f"{HOSTILE[0]}{n}", f"k{n % 6}", HOSTILE[n % 6]] for n in range(48)]
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "kind", target], *rows])
    with Session(table, target=target) as session:
        session.report(tmp_path / "learn.html", session.learn())
        session.report(tmp_path / "cv.html", session.cross_validate(2, jobs=1))
    pages = {name: browse(tmp_path / f"{name}.html") for name in ("learn", "cv")}
    for page in pages.values():
        assert_sound(page)
        assert page.all("title") == page.all("h1") and target in page.all("h1")[0]
        assert sorted(page.all("span[@class='key']")) == sorted(HOSTILE)
        described = page.root.find(".//div[@role='img']").get("aria-label")
        assert all(each in described and each in page.part("rules") for each in HOSTILE)
        assert {table.name, target} <= {
            word.removeprefix(f"{tmp_path}/") for word in shlex.split(page.part("command"))
        }
    assert sorted(pages["learn"].all("article//li")) == sorted(row[0] for row in rows)


def test_cv_shows_what_the_terminal_does(out):
    done = cli("cv", TRAINS, "--folds", 5, "--jobs", 1, "--report", out)
    assert done.returncode == 0, done.stderr
    page, printed = read(out), " ".join(done.stdout.split())
    assert_sound(page)
    rows = page.root.find(".//section[@id='measures']//tbody")
    assert len(rows) == 7
    assert all(" ".join(row.itertext()) in printed for row in rows)
    assert "McNemar" in page.part("measures") and "of 5 folds" in page.part("rules")
    assert len(page.all("section[@id='folds']//tbody/tr")) == 5
    assert "Curves, on held-out examples" in page.all("h2")
    assert "could be chance" in page.headline  # ten examples are too few
    assert page.part("command").endswith("--folds 5")


def test_wrong_and_uncovered_examples_are_named(tmp_path, out):
    task = colour_task(tmp_path / "task", "seen(r1). seen(r2). seen(b3).\n")
    with Session(task, theory=Theory("t(X) :- seen(X).")) as session:
        session.report(out)
    page = read(out)
    assert page.all("article//li") == ["t(b3) ✗ wrong: actually negative", "t(r1)", "t(r2)"]
    assert page.all("section[@id='uncovered']//li") == ["t(r0)", "t(r3)", "t(r4)"]
    assert page.all("table[@class='confusion']/tbody//td") == ["✓ 2", "1", "3", "✓ 4"]
    assert "no search to repeat" in page.part("repeat")


def test_the_curves_use_the_tasks_test_examples(tmp_path, out):
    task = colour_task(tmp_path / "task", ":- set(test_pos, 'new.p').\n:- set(test_neg, 'new.m').")
    (task / "new.p").write_text(facts(["t(r0)", "t(odd)"]))
    (task / "new.m").write_text(facts(f"t(n{n})" for n in range(12)))
    page = learned(task, out)
    assert "13 of the 14 test examples" in page.headline
    assert "Curves, on test examples" in page.all("h2")
    assert page.all("table[@class='legend']//td")[0] == "75.0%"
    assert page.all("section[@id='confusion']//li") == [
        "t(odd) predicted negative, actually positive"
    ]


def test_a_test_table_is_plotted_hashed_and_not_overwritten(tmp_path, out):
    train, test = tmp_path / "train.csv", tmp_path / "test.csv"
    rows = [f"r{n},k{n % 3},{'abc'[n % 3]}\n" for n in range(30)]
    train.write_text("".join(["id,kind,label\n", *rows, "odd,k0,b\n"]))
    test.write_text("id,kind,label\nx,k0,a\ny,k1,b\nz,k1,c\n")
    with Session(train, target="label", test=test) as session:
        session.report(out, result := session.learn())
        with pytest.raises(IlpError, match="not overwritten"):
            session.report(test, result)
    with Session(train, theory=result) as session, pytest.raises(IlpError, match="no labels"):
        session.report(out)
    page = read(out)
    assert "2 of the 3 test examples" in page.headline
    assert page.all("span[@class='key']") == ["a", "b", "c"]
    assert page.all("li[@class='wrong']") == ["odd ✗ wrong: actually b"]
    assert page.all("section[@id='uncovered']//li") == ["odd actually b"]
    assert hashlib.sha256(test.read_bytes()).hexdigest() in page.part("repeat")


def test_no_rules(tmp_path, out):
    modes = ":- modeh(1, t(+x)).\n:- modeb(1, p(+x)).\n:- set(colour, red).\np(z).\n"
    page = learned(write_task(tmp_path / "task", modes, ["t(a)"], ["t(b)"]), out)
    assert_sound(page)
    assert "No rule was found" in page.headline and not page.all("figure")
    assert page.all("section[@id='uncovered']//li") == ["t(a)"]
    assert "Warning: the setting colour is not used" in page.part("warnings")


def test_a_near_miss_says_how_to_accept_it(tmp_path, out):
    page = learned(colour_task(tmp_path / "task", "red(b0)."), out)
    assert "5 more right, 1 wrong" in page.part("uncovered")
    assert "To accept it: --set noise=1" in page.part("uncovered")


def test_positives_only(tmp_path, out):
    task = colour_task(tmp_path / "task")
    (task / "t.n").unlink()
    with Session(task, theory=Theory("t(X) :- red(X).")) as session:
        session.report(out)
    page = read(out)
    assert "covers 5 of the 5 positive examples" in page.headline
    assert "no negative training examples" in page.headline and "Accuracy" not in page.headline
    assert "all of one class" in page.part("curves")


def test_negatives_sampled_for_a_table_are_plotted(out):
    names = [f"p{n}" for n in range(8)]
    tables = {
        "proteins": pd.DataFrame({"name": names, "role": ["kinase", "substrate"] * 4}),
        "binds": pd.DataFrame([(a, b) for a in names[::2] for b in names[1::2]], columns=[*"ab"]),
    }
    page = learned(tables, out, target="binds", settings={"closed_world": 2})
    assert len(page.all("figure")) == 2 and len(page.all("article//li")) == 16


def test_many_classes_from_a_data_frame(out):
    kinds = [n % 13 for n in range(78)]
    frame = pd.DataFrame({"kind": [f"k{n}" for n in kinds], "label": [f"c{n}" for n in kinds]})
    page = learned(frame, out, target="label")
    assert_sound(page)
    assert len(page.all("span[@class='key']")) == 13 and len(page.all("figure")) == 6
    assert "With 13 classes, only the mistakes" in page.part("confusion")
    assert "no command" in page.part("repeat")


def test_many_long_examples_give_a_small_page(tmp_path):
    with Session(colour_task(tmp_path / "task")) as session:
        result = session.learn()
    numbers = np.arange(100_000)
    fired, actual = numbers % 2, (numbers % 3 > 0).astype(int)
    chances = np.array([[0.8, 0.2], [0.1, 0.9]])[fired]
    names = [f"{'x' * 300}{n}" for n in numbers]
    found = Predictions(
        names, result.train.classes, fired, chances, fired - 1, fired[None, :, None] > 0, actual
    )
    page = Page(render.learning_page(replace(result, train=found.confusion), found, None))
    assert len(page.source) < 120_000
    assert "Only 100 of the 50,000 are listed" in page.part("rules")
    assert len(set(page.all("article//li"))) == 100 and len(page.all("li[@class='wrong']")) == 50


def test_the_same_run_gives_the_same_page(out):
    first, second = (re.sub("<footer>.*", "", learned(TRAINS, out).source) for _ in range(2))
    assert first == second


def test_a_stopped_run_has_a_page(tmp_path, out, monkeypatch):
    search = reprove.learn_rules

    def interrupted(*arguments):
        found = search(*arguments)
        signal.raise_signal(signal.SIGINT)
        return replace(found, was_stopped=True)

    monkeypatch.setattr(reprove, "learn_rules", interrupted)
    with Session(colour_task(tmp_path / "task")) as session:
        session.report(out, result := session.learn())
        assert "stopped early, by Ctrl-C" in read(out).headline
        assert len(read(out).all("article//li")) == 5
        # Proving again what there was no time to prove might never end.
        session.report(out, replace(result, status="timeout", is_reproved=False))
    page = read(out)
    assert "by its time limit" in page.headline and "5 right, 0 wrong" in page.part("rules")
    assert "no time to list" in page.part("rules") and not page.all("article//li")


@pytest.mark.parametrize("verb", ["learn", "cv"])
def test_a_bad_path_is_refused_before_the_run(verb, out):
    for options, cause in (
        (["--report", out / "page.html"], "not a folder that can be written to"),
        (["--report", out, "-o", out], "two outputs"),
    ):
        done = cli(verb, TRAINS, *options)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_its_libraries_are_imported_only_for_a_report():
    code = "import sys, ilpbridge.api, ilpbridge.commands.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "ilpbridge.api.session" in loaded and not {"jinja2", "matplotlib"} & set(loaded)
    assert "matplotlib.pyplot" not in sys.modules
