"""Clauses as sentences."""

import pytest
from helpers import ROOT, write_task
from written_rules import with_rules

from ilpbridge.assess.english import sentences

CLINIC = """
:- modeh(1, ill(+patient)).
:- modeh(1, class(+patient, #class)).
:- modeb(1, age(+patient, -years)).
:- modeb(1, height(+patient, -cm)).
:- modeb(1, blood_group(+patient, #group)).
:- modeb(*, has_sample(+patient, -sample)).
:- modeb(*, sibling(+patient, -patient)).
:- modeb(*, dose(+patient, #drug, -mg)).
:- modeb(1, isSmoker(+patient)).
:- modeb(1, cloudy(+sample)).
:- modeb(1, gteq(+years, #float)).
:- dynamic age/2, height/2, blood_group/2, has_sample/2, sibling/2, dose/3, isSmoker/1, cloudy/1.
gteq(X, Y) :- float(X), float(Y), X >= Y.
english(height(P, H), [P, is, H, 'cm tall']).
"""


def read(path, rule):
    with with_rules(path, rule) as (task, clauses):
        return sentences(task, clauses)


def clinic(folder, extra=""):
    return write_task(folder, CLINIC + extra, ["ill(p1)", "class(p1, a)"], ["ill(p2)"])


@pytest.mark.parametrize(
    ("example", "rule", "sentence"),
    [
        (
            "trains",
            "eastbound(T) :- has_car(T, C), short(C), closed(C).",
            "A train is eastbound if the train has a car, the car is short and the car is closed.",
        ),
        (
            "family",
            "ancestor(X, Y) :- parent(X, Z), ancestor(Z, Y).",
            "Person 1 is an ancestor of person 2 if person 1 is a parent of person 3"
            " and person 3 is an ancestor of person 2.",
        ),
        (
            "proteins",
            r"transmembrane(P) :- stretch(P, S), \+ charged(S), hydropathy(S, H), H >= 2.1.",
            "A protein crosses a membrane if the protein has a stretch, the stretch does not have"
            " a charged residue and the mean hydropathy of the stretch is at least 2.1.",
        ),
    ],
)
def test_bundled_examples(example, rule, sentence):
    assert read(ROOT / "examples" / example, rule) == [sentence]


def test_defaults_and_folding(tmp_path):
    bodies = {
        "age(P, A), A >= 40": "the age of the patient is at least 40",
        "age(P, A), gteq(A, 40.5)": "the age of the patient is at least 40.5",
        "age(P, A), 3 < A, A =< 9": "the age of the patient is more than 3 and at most 9",
        "age(P, A), A = 7": "the age of the patient is 7",
        "height(P, H), H < 150": "the patient is less than 150 cm tall",
        "blood_group(P, 'AB+')": "the blood group of the patient is AB+",
        r"\+ blood_group(P, o)": "the blood group of the patient is not o",
        r"\+ age(P, _)": "the patient does not have any age",
        r"\+ isSmoker(P)": "the patient is not smoker",
        r"\+ has_sample(P, _)": "the patient does not have a sample",
        "has_sample(P, S), cloudy(S)": "the patient has a sample and the sample is cloudy",
        "dose(P, aspirin, D), D > 5": "the patient has a dose with drug aspirin and mg more than 5",
        "(ill(P) ; age(P, 3))": "(either the patient is ill or the age of the patient is 3)",
    }
    found = read(clinic(tmp_path), "".join(f"ill(P) :- {body}.\n" for body in bodies))
    assert found == [f"A patient is ill if {words}." for words in bodies.values()]


def test_classes_shared_types_and_terms(tmp_path):
    rules = {
        "class(P, poisonous) :- age(P, 1).": (
            "The class of a patient is poisonous if the age of the patient is 1."
        ),
        "ill(P) :- sibling(P, Q), age(P, A), age(Q, B), A > B.": (
            "Patient 1 is ill if sibling relates patient 1 to patient 2"
            " and the age of patient 1 is more than the age of patient 2."
        ),
        "ill(P) :- age(P, A), 4 is A + 1.": (
            "A patient is ill if the age of the patient is Years and 4 is Years+1."
        ),
        "ill(_).": "A patient is ill, always.",
        "ill(p53).": "p53 is ill.",
    }
    assert read(clinic(tmp_path), "\n".join(rules)) == list(rules.values())


def test_a_noun_in_a_template_is_not_said_twice(tmp_path):
    extra = "english(has_sample(P, S), [P, gave, the, sample, S])."
    assert read(clinic(tmp_path, extra), "ill(P) :- has_sample(P, _), has_sample(P, s1).") == [
        "A patient is ill if the patient gave a sample and the patient gave the sample s1."
    ]


def test_other_uses_of_the_name_english_do_no_harm(tmp_path):
    extra = """
        english(chat, cat).  english(_, [anything]).  english(X, Y) :- english(Y, X).
        english(age(P, _), [P, is, Typo]).  english(ill(_), "is ill").
    """
    assert read(clinic(tmp_path, extra), "ill(P) :- age(P, 3).") == [
        "A patient is ill if the age of the patient is 3."
    ]
