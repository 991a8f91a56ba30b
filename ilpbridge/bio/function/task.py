"""The study as an ordinary task."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from Bio.SeqUtils.ProtParamData import kd

from ilpbridge.bio.facts import facts
from ilpbridge.bio.function.inputs import Inputs
from ilpbridge.bio.made import program
from ilpbridge.bio.ontology import Annotation
from ilpbridge.bio.proteins.annotations import ANNOTATED
from ilpbridge.bio.proteins.base import FROM_SEQUENCE, N_LEVELS, FactBase, without
from ilpbridge.logic.terms import Compound, encode
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.targets import CLASS_MARK, UNKNOWN, members_of

MAIN, ALL_GENES = "function.b", "genes.pl"
FILES = (MAIN, "facts.pl", "function.f", "held_out.f", "unassigned.pl", ALL_GENES)
# Kyte and Doolittle's test for a helix that spans a membrane.
_WINDOW, _HYDROPHOBIC = 19, 1.6
_SIGNAL = 25  # the windows in which a signal peptide would show
_ENTRIES_AT_ONCE = 20_000


class Roles(NamedTuple):
    """Genes by their places in the proteome."""

    train: Numbers
    test: Numbers
    unassigned: Numbers


def constants(classes: Annotation) -> list[str]:
    return [label.replace(CLASS_MARK, " ") for label in classes.labels]


def known_classes(inputs: Inputs, hits: pd.DataFrame, train: Numbers, deepest: int) -> pd.DataFrame:
    """`protein` and `column`: the training genes' classes, and entries' GO terms that are some."""
    classes, names = inputs.classes, set(inputs.classes.hierarchy.names)
    proteins, members = np.array(list(inputs.genes), dtype=object)[train], classes.members[train]
    tables = [_pairs(proteins, members & (classes.levels <= deepest))]
    has_go = any(name.startswith("GO:") for name in names)
    entries = _entries(inputs, hits) if has_go else []
    for start in range(0, len(entries), _ENTRIES_AT_ONCE):
        some = entries[start : start + _ENTRIES_AT_ONCE]
        rows = [
            [x for kind, x in inputs.annotations.of(n) if kind == "go" and x in names] for n in some
        ]
        members = members_of(rows, classes.hierarchy) & (classes.levels <= deepest)
        tables.append(_pairs(np.array(some, dtype=object), members))
    return pd.concat(tables, ignore_index=True)


def _pairs(proteins: np.ndarray, members: np.ndarray) -> pd.DataFrame:
    rows, columns = np.nonzero(members)
    return pd.DataFrame({"protein": proteins[rows], "column": columns})


def _entries(inputs: Inputs, hits: pd.DataFrame) -> list[str]:
    return [name for name in hits["target"].unique() if name not in inputs.genes]


def nearest_hits(hits: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    return hits[hits["target"].isin(known["protein"].unique())].drop_duplicates("query")


def task_files(
    inputs: Inputs, hits: pd.DataFrame, known: pd.DataFrame, roles: Roles
) -> tuple[dict[str, str], int]:
    """By name, and the number of facts."""
    genes, classes, names = list(inputs.genes), inputs.classes, constants(inputs.classes)
    sequences = {name: record.sequence for name, record in inputs.genes.items()}
    tables = FactBase(sequences, structures=inputs.structures).tables(genes, FROM_SEQUENCE)
    tables["pair_ratio"] = tables["pair_ratio"].query(f"level == {N_LEVELS}")
    links = [(own, above) for own, each in enumerate(classes.hierarchy.parents) for above in each]
    tables |= _hydropathy(sequences) | {
        "is_a": pd.DataFrame([(names[own], names[above]) for own, above in links]),
        "hit": hits,
        "nearest_hit": nearest_hits(hits, known),
        "known_class": known.assign(column=np.array(names, dtype=object)[known["column"]]),
    }
    pieces = {name: [_facts(name, table)] for name, table in tables.items()}
    base, entries = FactBase({}, inputs.annotations), _entries(inputs, hits)
    for start in range(0, len(entries), _ENTRIES_AT_ONCE):
        for name, table in base.tables(
            entries[start : start + _ENTRIES_AT_ONCE], ANNOTATED
        ).items():
            pieces.setdefault(name, []).append(_facts(name, table))
    text = "".join(piece for own in pieces.values() for piece in own)
    absent = [name for name in (*ANNOTATED, "pair_ratio") if not any(pieces.get(name, ()))]
    places = {name: place for place, name in enumerate(classes.hierarchy.names)}

    def examples(chosen: Sequence[int] | Numbers, *, is_shown: bool) -> str:
        def target(gene: int) -> list[str]:
            return [
                names[places[x]] for x in classes.hierarchy.most_specific(classes.members[gene])
            ]

        pairs = ((genes[gene], target(gene) if is_shown else UNKNOWN) for gene in chosen)
        return "".join(f"{encode(Compound('function', pair))}.\n" for pair in pairs)

    texts = (
        without(program(MAIN, "proteins.pl"), absent),
        text,
        examples(roles.train, is_shown=True),
        examples(roles.test, is_shown=True),
        examples(roles.unassigned, is_shown=False),
        examples(range(len(genes)), is_shown=False),
    )
    return dict(zip(FILES, texts, strict=True)), text.count("\n")


def _facts(name: str, table: pd.DataFrame) -> str:
    return facts(name, *(table[column] for column in table)) if len(table) else ""


def _hydropathy(sequences: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    scale, rows = np.array([kd.get(chr(byte), 0.0) for byte in range(256)]), []
    for name, sequence in sequences.items():
        values = scale[np.frombuffer(sequence.encode(), np.uint8)]
        means = np.convolve(values, np.ones(_WINDOW), "valid").round(1) / _WINDOW
        n_helices, free = 0, 0
        for start in np.flatnonzero(means >= _HYDROPHOBIC).tolist():
            if start >= free:
                n_helices, free = n_helices + 1, start + _WINDOW
        rows.append((name, n_helices, means[:_SIGNAL].max(), means.max()))
    table = pd.DataFrame(rows, columns=["gene", "helices", "start", "peak"]).set_index("gene")
    levels = 1 + (table[["start", "peak"]].rank(method="min") - 1) * N_LEVELS // len(table)
    return {
        "membrane_helices": table["helices"].reset_index(),
        "hydropathy": levels.astype(int).reset_index().melt("gene"),
    }
