"""Reading ACE's files."""

import json

import numpy as np
import pytest
from helpers import ROOT, cli, codes, facts, swipl

from ilpbridge import api
from ilpbridge.assess.folds import split_task
from ilpbridge.clock import Clock
from ilpbridge.diagnostics import InputError
from ilpbridge.logic.terms import encode
from ilpbridge.task.discretize import cuts

PONDS = ROOT / "examples" / "ponds"
KEYED = "predict(t(+thing, -class)).\ntyped_language(yes).\n"


def write_ace(folder, settings, data, background=None):
    folder.mkdir(exist_ok=True)
    for suffix, text in {"s": settings, "kb": data, "bg": background}.items():
        if text is not None:
            (folder / f"t.{suffix}").write_text(text, encoding="utf-8")
    return folder


def models(*contents):
    return "".join(f"begin(model(m{n})).\n{x}\nend(model(m{n})).\n" for n, x in enumerate(contents))


def described(modes):
    return [(mode.relation.name, mode.signs, *mode.relation.types) for mode in modes]


def constants(task, mode):
    return [[task.prolog.ask("id_term", each) for each in row] for row in task.constants(mode)]


def holds(session, goal):
    return bool(session.query(goal).answers)


@pytest.mark.parametrize(
    ("name", "counts", "n_modes"),
    [
        ("bongard_keys", {"neg": 264, "pos": 128}, 9),
        ("bongard_models", {"neg": 264, "pos": 128}, 9),
        ("machines_keys", {"fix": 6, "ok": 3, "sendback": 6}, 4),
        ("machines_models", {"fix": 6, "ok": 3, "sendback": 6}, 4),
        ("muta230", {"neg": 92, "pos": 138}, 11),
        ("canc", {"neg": 148, "pos": 182}, 54),
        ("mutaace1", {"neg": 92, "pos": 138}, 32),
        ("yeast", {"neg": 5456, "pos": 1299}, 17),
    ],
)
def test_public_tasks_load_with_their_folds(data, name, counts, n_modes):
    with api.load(data / "ace" / name) as session:
        task, folds = session.current(), data / "ace" / name / "folds"
        found = task.train.labels.reshape(-1, len(counts)).sum(axis=0)
        assert dict(zip(task.classes, found.tolist(), strict=True)) == counts
        assert (len(task.language.modes), task.defines_target) == (n_modes, False)
        assert not task.prolog.notices
        if folds.is_dir():
            sizes = [(folds / f"test{n}.txt").read_text().count(":") for n in range(10)]
            assert [len(each.test) for each in split_task(task, folds, None, 0)] == sizes


def test_the_language(tmp_path):
    settings = """
        type(part(thing, part)). type(size(part, number)). type(near(part, part)).
        type(kind(part, kind)). type(X < X).
        root((t(T, _), part(T, _))).
        rmode(2: near(+P, +-Q)).
        rmode(near(+P, \\Q)).
        rmode(1: (size(+P, -S), S < #[1, 2.5])).
        rmode(kind(+P, #)).
        max_lookahead(2).
        lookahead(near(_, Q), kind(Q, #[a])).
    """
    data = "t(a, x). t(b, y). part(a, p). size(p, 1). near(p, p). kind(p, a)."
    with api.load(write_ace(tmp_path, KEYED + settings, data)) as session:
        task = session.current()
        language, (head,) = task.language, task.language.heads
        steps = [mode for mode in head.body if mode.max_uses != 0]
        assert described(steps) == [
            ("near/2", "++", "part", "part"),
            ("near/2", "+-", "part", "part"),
            ("near/2", "+-", "part", "part"),
            ("','/2", "+-#", "part", "number", "number"),
            ("kind/2", "+#", "part", "kind"),
        ]
        assert [(each.family, each.max_uses, each.distinct) for each in steps[:4]] == [
            (0, 2, ()),
            (0, 2, ()),
            (1, None, (1,)),
            (2, 1, ()),
        ]
        assert constants(task, steps[3]) == [[1], [2.5]]
        assert not steps[4].lists_constants
        (ahead,) = language.lookaheads
        assert (ahead.first.name, ahead.shared, language.max_lookahead) == ("near/2", (1, -1), 2)
        assert constants(task, ahead.then) == [["a"]]
        assert [(relation.name, args) for relation, args in head.root] == [("part/2", (0, 2))]
        assert list(language.differs) == ["part"]


def test_warmodes_and_automatic_lookahead(tmp_path):
    settings = """
        warmode_key(thing(-thing)).
        warmode(part(+thing, -part)). warmode(colour(+part, #colour)).
        auto_lookahead(part(_, P), [P]).
    """
    data = "thing(a). thing(b). part(a, p). colour(p, red)."
    with api.load(write_ace(tmp_path, settings, data)) as session:
        task = session.current()
        assert task.case_texts(range(2)) == ["key(a)", "key(b)"]
        assert described(task.language.modes.values())[1] == ("colour/2", "+#", "part", "colour")
        ahead = [(x.first.name, x.then.relation.name, x.shared) for x in task.language.lookaheads]
        assert ahead == [("part/2", "colour/2", (1, -1))]


def test_models_without_classes_are_keys(tmp_path):
    with api.load(write_ace(tmp_path, "rmode(red).", models("red.", "blue."))) as session:
        assert [each.atom for each in session.examples()] == ["key(m0)", "key(m1)"]


def test_generated_constants_come_from_the_training_cases_alone(tmp_path):
    settings = """
        type(size(thing, number)). type(number < number). type(number > number).
        discretization(bounds(1)).
        to_be_discretized(size(T, S), [S]).
        rmode(size(+T, -S)).
        rmode(#(C: threshold(size(_, S), [S], C), +X < C)).
        rmode(#(2*1*C: size(T, C), +X > C)).
    """
    data = facts(f"t(t{n}, {'low' if n < 3 else 'high'}). size(t{n}, {n})" for n in range(8))
    with api.load(write_ace(tmp_path, KEYED + settings, data)) as session:
        for cases, cut, firsts in ((None, 2.5, [0, 1]), (np.array([1, 6, 7]), 3.5, [1, 6])) * 2:
            task = session.loaded.opened.fresh(Clock(), cases)
            _, below, above = task.language.modes.values()
            assert constants(task, below) == [[cut]]
            assert constants(task, above) == [[each] for each in firsts]


def test_thresholds_weigh_each_case_alike():
    values, cases = np.array([1.0, 2, 3, 4, 5, 6]), np.array([0, 0, 0, 1, 2, 3])
    assert cuts(values, cases, None, 1) == [4.5]
    classes = np.eye(2, dtype=bool)[[0, 1, 1, 0]]
    assert cuts(values, cases, classes, 5) == [3.5, 5.5]


def test_the_background_is_asked_of_one_model_at_a_time(tmp_path):
    background = """
        count(N) :- findall(X, item(X), Xs), length(Xs, N).
        all_big :- setof(X, Y^weight(X, Y), Xs), maplist(big, Xs).
        none_big :- \\+ ( item(X), call(big, X) ).
        big(X) :- weight(X, W), limit(L), W > L.
        limit(5).
        pos :- count(2).
        neg :- \\+ pos.
    """
    data = models("item(a). weight(a, 9).", "item(a). item(b). weight(a, 1). weight(b, 2).")
    with api.load(write_ace(tmp_path, "rmode(all_big).", data, background)) as session:
        assert [each.atom for each in session.examples()] == ["class(m0, neg)", "class(m1, pos)"]
        assert holds(session, "count(m0, 1), all_big(m0), none_big(m1), limit(5)")
        assert not holds(session, "all_big(m1) ; none_big(m0)")


@pytest.mark.parametrize(
    ("settings", "data", "peek"),
    [
        ("classes([yes, no]). rmode(peek). rmode(yes).", models("yes.", "no."), "peek :- yes."),
        (
            "predict(t(+k, -c)). rmode(peek(+K)).",
            "t(m0, yes). t(m1, no).",
            "peek(K) :- t(K, yes).",
        ),
        ("predict(t(-c)). rmode(peek).", models("t(yes).", "t(no)."), "peek :- t(yes)."),
    ],
)
def test_nothing_can_call_the_classes(tmp_path, settings, data, peek):
    with api.load(write_ace(tmp_path, settings, data, peek)) as session:
        assert [each.label for each in session.examples()] == ["yes", "no"]
        assert not holds(session, "peek(_)")
        assert not holds(session, "catch(yes(_), _, fail) ; catch(t(_, _), _, fail)")


def test_only_the_background_is_run(tmp_path):
    def touch(name):
        return f":- open({encode(str(tmp_path / name))}, write, S), close(S).\n"

    settings = f"{touch('s')}execute(halt).\nrmode(red).\nunheard_of(1).\n"
    task = write_ace(
        tmp_path / "t", settings, touch("kb") + models("pos. red.", "neg."), touch("bg")
    )
    with api.load(task, trust=True) as session:
        found = [each.code for each in session.current().prolog.notices]
    assert found == ["directive-in-data", "directive-in-data", "unused-setting"]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["bg", "t"]


@pytest.mark.parametrize(
    ("settings", "data", "code", "line"),
    [
        ("", "begin(model(a)).\npos.\nbegin(model(b)).", "bad-model", 1),
        ("", "begin(model(a)).\npos.\nend(model(b)).", "bad-model", 3),
        ("", models("pos.") * 2, "repeated-key", 4),
        ("", models("pos.\nred :- true."), "not-a-fact", 3),
        ("", "t(a, pos).", "no-examples", 0),
        ("\npredict(t(+a, +b)).", "t(a, pos).", "bad-target", 2),
        ("\nrmode(many: red).", models("pos.", "neg."), "bad-mode", 2),
        (KEYED + "classes([x, y]).", "t(a, x).\nt(b, z).", "classes", 2),
        ("classes([x, y]).", models("pos."), "no-examples", 1),
        ("", None, "missing-file", 0),
    ],
)
def test_faults_are_placed(tmp_path, settings, data, code, line):
    with pytest.raises(InputError) as raised:
        api.load(write_ace(tmp_path, settings, data))
    assert (raised.value.diagnostic.code, raised.value.diagnostic.place.line) == (code, line)


def test_other_examples_come_in_a_kb_file(tmp_path):
    data = models(*["pos. red."] * 4, *["neg. blue."] * 4, "red.")
    task, new = write_ace(tmp_path / "t", "rmode(red). rmode(blue).", data), tmp_path / "new.kb"
    new.write_text(models("red.", "neg. red.").replace("model(m", "model(n"))
    result = api.learn(task, method="rules", test=new)
    assert (result.train.total, result.test.counts) == (8, ((0, 1), (0, 0)))
    assert codes(result) == ["unlabelled"]
    assert api.predict(result, task).columns()["actual"][-2:] == ["neg", None]
    new.write_text(models("red.", ""))
    found = api.predict(result, task, new)
    assert (found.examples[0], found.columns()["predicted"][0]) == ("class(m0, _)", "pos")
    with pytest.raises(InputError, match="already names the example"):
        api.load(task, test=new)


def test_check_tries_the_listed_constants(tmp_path):
    settings = "type(size(thing, n)). type(same(n, n)). type(below(thing, n)). rmode(size(+T, -S))."
    settings += " rmode(same(+S, #[1, 2])). rmode(below(+T, #[2]))."
    background = "same(A, B) :- A == B. below(T, Most) :- size(T, S), S < Most."
    task = write_ace(
        tmp_path, KEYED + settings, "t(a, x). t(b, y). size(a, 1). size(b, 3).", background
    )
    with api.load(task) as session:
        assert session.check() == []


def test_folds_that_list_keys(tmp_path):
    for fold in range(3):
        keys = "".join(f"POND{n}: +\r\n" for n in range(1 + fold, 31, 3))
        (tmp_path / f"test{fold}.txt").write_text(keys)
    with api.load(PONDS / "ponds.kb") as session:
        found = session.cross_validate(tmp_path, jobs=1, method="rules")
        assert found.fold_of.tolist() == [0, 1, 2] * 10
        for text, problem in (("pond99", "key of no example"), ("pond1", "two"), ("", "no fold")):
            (tmp_path / "test2.txt").write_text(text)
            with pytest.raises(InputError, match=problem):
                session.cross_validate(tmp_path)


@pytest.mark.parametrize("method", ["rules", "tree"])
def test_a_theory_runs_in_plain_prolog(tmp_path, method):
    result, theory = api.learn(PONDS / "ponds", method=method), tmp_path / "theory.pl"
    theory.write_text(result.theory.text, encoding="utf-8")
    done = cli("init", tmp_path, "--from", PONDS, "--json")
    (background,) = json.loads(done.stdout)["files"]
    goal = "forall((between(1, 30, N), atom_concat(pond, N, P), class(P, muddy)), writeln(P))"
    done = swipl(goal, background, theory)
    found = api.predict(result, PONDS).columns()
    assert (done.returncode, done.stderr) == (0, "")
    muddy = [f"pond{n}" for n, name in enumerate(found["actual"], 1) if name == "muddy"]
    assert sorted(set(done.stdout.split())) == sorted(muddy)
    assert "muddy" not in (tmp_path / "ponds.pl").read_text()
