"""Domains as the files of a task in Aleph's form."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ilpbridge.bio.facts import facts
from ilpbridge.bio.folds.elements import find_contacts, find_elements, measure_domains, topology
from ilpbridge.bio.folds.likeness import likeness
from ilpbridge.bio.folds.samples import Sample
from ilpbridge.bio.made import program
from ilpbridge.bio.secondary import Chain
from ilpbridge.files import write_new

MAIN = "folds.b"
MOST_TEMPLATES = 128
LEAST_LIKENESS = 45
_LONGEST_END = 5
_ENCODING = ":- encoding(utf8).\n"


def learning_texts(samples: Sequence[Sample], seed: int, *, has_contacts: bool) -> dict[str, str]:
    """Each file's text by its name."""
    by_name = {each.name: each.chain for sample in samples for each in sample.domains}
    # In order of name, so that the labels have no say in the background.
    chains, texts = [by_name[name] for name in sorted(by_name)], {}
    for name, side in (("folds.f", "positives"), ("folds.n", "negatives")):
        examples = [
            (sample.name, each.name) for sample in samples for each in getattr(sample, side)
        ]
        texts[name] = facts("fold", *zip(*examples, strict=True))
    pairs = _likenesses(
        chains, random.Random(seed).sample(chains, min(len(chains), MOST_TEMPLATES))
    )
    # Each domain's first fact is about itself, which the recall of `resembles` relies on.
    names = [each.name for each in chains]
    itself = pd.DataFrame({"domain": names, "template": names, "percent": 100})
    pairs = pd.concat([itself, pairs[pairs.domain != pairs.template]])
    return texts | _background(chains, pairs, has_contacts=has_contacts)


def applying_texts(
    name: str, chains: Sequence[Chain], templates: Sequence[Chain], *, has_contacts: bool
) -> dict[str, str]:
    """A task that asks of each new domain whether its fold has this name."""
    asked = facts("fold", [name] * len(chains), [each.name for each in chains])
    pairs = _likenesses(chains, templates)
    return {"folds.f": asked} | _background(chains, pairs, has_contacts=has_contacts)


def write_tasks(folder: Path, samples: Sequence[Sample], seed: int, *, has_contacts: bool) -> None:
    """One task for all the folds. If there are several, each also has its own in a subfolder.

    As is usual for Aleph, a task's files are named after its folder.
    """
    parts = {folder / each.fold: [each] for each in samples} if len(samples) > 1 else {}
    for path, own in {folder: samples, **parts}.items():
        texts, stem = learning_texts(own, seed, has_contacts=has_contacts), path.resolve().name
        named = {name.replace("folds.", f"{stem}."): text for name, text in texts.items()}
        write_new(path, named, reserved=parts if path == folder else ())


def _background(
    chains: Sequence[Chain], pairs: pd.DataFrame, *, has_contacts: bool
) -> dict[str, str]:
    elements = find_elements(chains)
    about = [*_of_domains(chains, elements), *_of_elements(chains, elements)]
    about += _of_contacts(chains, elements) if has_contacts else ()
    return {
        MAIN: program(MAIN, *["folds_contacts.b"] * has_contacts),
        "domains.pl": "".join([_ENCODING, *about]),
        "likeness.pl": _ENCODING + _table("likeness", pairs.domain, pairs.template, pairs.percent),
    }


def _table(name: str, *columns: ArrayLike) -> str:
    return facts(name, *columns) or f":- dynamic({name}/{len(columns)}).\n"


def _of_domains(chains: Sequence[Chain], elements: pd.DataFrame) -> Iterator[str]:
    names, orders = [chain.name for chain in chains], list(map(topology, chains))
    measures = measure_domains(chains, elements)
    ends = [
        (name, order, n)
        for name, order in zip(names, orders, strict=True)
        for n in range(1, 1 + min(len(order), _LONGEST_END))
    ]
    owners = [name for name, _, _ in ends]
    yield _table("starts_with", owners, [order[:n] for _, order, n in ends])
    yield _table("ends_with", owners, [order[-n:] for _, order, n in ends])
    cells = measures.to_numpy().ravel()
    yield facts("measure", np.repeat(names, measures.shape[1]), [*measures] * len(names), cells)


def _of_elements(chains: Sequence[Chain], elements: pd.DataFrame) -> Iterator[str]:
    domain = np.array([chain.name for chain in chains], dtype=object)[elements.chain]
    name, has_next = elements.name.to_numpy(), (elements.after >= 0).to_numpy()
    for predicate, columns in {
        "element": (domain, name, elements.position, elements.kind),
        "coil": (name[has_next], np.roll(name, -1)[has_next], elements.after[has_next]),
        "element_length": (name, elements.length),
        "hydrophobicity": (name, elements.hydrophobicity),
        "hydrophobic_moment": (name, elements.moment),
        "has_pro": (name[elements.has_pro],),
    }.items():
        yield _table(predicate, *columns)


def _of_contacts(chains: Sequence[Chain], elements: pd.DataFrame) -> Iterator[str]:
    rows = []
    for number, chain in enumerate(chains):
        assert chain.alpha_carbons is not None
        own = elements[elements.chain == number]
        names = own.name.tolist()
        for one, other, direction in find_contacts(chain.alpha_carbons, own):
            rows += [(names[one], names[other], direction), (names[other], names[one], direction)]
    table = np.array(rows, dtype=object).reshape(-1, 3)
    yield _table("contact", *table[:, :2].T)
    yield _table("paired", *table[table[:, 2] != ""].T)


def _likenesses(chains: Sequence[Chain], templates: Sequence[Chain]) -> pd.DataFrame:
    scores = likeness(chains, templates)
    names, others = (np.array([x.name for x in each], dtype=object) for each in (chains, templates))
    rows, columns = np.nonzero(scores >= LEAST_LIKENESS)
    return pd.DataFrame(
        {"domain": names[rows], "template": others[columns], "percent": scores[rows, columns]}
    )
