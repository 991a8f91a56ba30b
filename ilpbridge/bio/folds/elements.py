"""A chain's helices and strands, and what can be measured of them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from Bio.SeqUtils import ProtParamData

from ilpbridge.bio import residues
from ilpbridge.bio.secondary import Chain

# A helix has at least one turn. A strand has three residues, and carries on through a bulge.
_ELEMENT = re.compile(r"[HGI]{4,}|E(?:[BC]?E){2,}|E[BC]E")
# On Eisenberg's normalised consensus scale. An unknown residue has 0.
_HYDROPHOBICITY = np.array([*map(ProtParamData.es.get, residues.AMINO_ACIDS), 0])
# By which each residue's side chain is turned from the one before.
_DEGREES_IN_HELIX, _DEGREES_IN_STRAND = 100, 170
_MOTIFS = {"strand_strand": "ee", "helix_helix": "hh", "strand_helix_strand": "ehe"}
# Between alpha carbons, in ångströms; and how many pairs must be so close.
_TOUCHING, _LEAST_TOUCHING = 8.0, 3
_PAIRED, _LEAST_PAIRED = 5.5, 2


class Contact(NamedTuple):
    """Of two elements, by their places in a list. Strands in one sheet have a `direction`."""

    one: int
    other: int
    direction: str


def spans(chain: Chain) -> list[tuple[str, int, int]]:
    """Each element's kind, `h` or `e`, and the start and end that slice the sequence."""
    return [("e" if x[0][0] == "E" else "h", *x.span()) for x in _ELEMENT.finditer(chain.states)]


def topology(chain: Chain) -> str:
    """The kinds of its elements in order, such as `eheehe`."""
    return "".join(kind for kind, _, _ in spans(chain))


def element_name(domain: str, kind: str, position: int) -> str:
    return f"{domain}/{kind}{position}"


def find_elements(chains: Sequence[Chain]) -> pd.DataFrame:
    """A row for each, in order. `chain` counts from 0, and `position` from 1.

    `before` and `after` are the lengths of the coils to its neighbours, or -1 at an end.
    `moment` is Eisenberg's hydrophobic moment, for each residue.
    """
    rows = [
        (number, position, *span)
        for number, chain in enumerate(chains)
        for position, span in enumerate(spans(chain), 1)
    ]
    kinds = {"chain": int, "position": int, "kind": object, "start": int, "end": int}
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    codes, offsets = residues.joined([chain.sequence for chain in chains], 0)
    starts, ends = (offsets[table.chain] + table[each].to_numpy() for each in ("start", "end"))

    def total(values: np.ndarray) -> np.ndarray:
        sums = np.concatenate([[0], values.cumsum()])
        return sums[ends] - sums[starts]

    values, length = _HYDROPHOBICITY[codes], ends - starts
    in_helix, in_strand = (
        abs(total(values * np.exp(1j * np.radians(degrees * np.arange(len(codes)) % 360))))
        for degrees in (_DEGREES_IN_HELIX, _DEGREES_IN_STRAND)
    )
    before = np.where(table.position > 1, starts - np.roll(ends, 1), -1)
    names = [chain.name for chain in chains]
    return table.assign(
        name=[element_name(names[number], kind, position) for number, position, kind, *_ in rows],
        length=length,
        before=before,
        after=np.roll(before, -1),
        # Rounded first, or the sums' errors would make a value depend on the other chains.
        hydrophobicity=(total(values).round(4) / length).round(2) + 0.0,
        moment=(np.where(table.kind == "h", in_helix, in_strand).round(4) / length).round(2),
        has_pro=total(codes == residues.AMINO_ACIDS.index("P")) > 0,
    )


def measure_domains(chains: Sequence[Chain], elements: pd.DataFrame) -> pd.DataFrame:
    """A row of whole numbers for each chain."""
    sizes, orders = np.array([len(chain.sequence) for chain in chains]), list(map(topology, chains))
    measures = {"residues": sizes}
    for kind, word, plural in (("h", "helix", "helices"), ("e", "strand", "strands")):
        own = elements[elements.kind == kind]
        total, count = (np.bincount(own.chain, each, len(chains)) for each in (own.length, None))
        measures[plural] = count
        measures[f"{word}_percent"] = 100 * total / sizes
        measures[f"mean_{word}_length"] = total / count.clip(1)
    for name, motif in _MOTIFS.items():
        measures[name] = np.array([len(re.findall(f"(?={motif})", order)) for order in orders])
    return pd.DataFrame(measures).round().astype(int)


def find_contacts(points: np.ndarray, elements: pd.DataFrame) -> Iterator[Contact]:
    """Among one chain's elements, each pair once. `points` are its alpha carbons."""
    from scipy.spatial import KDTree

    owner, starts, ends = np.full(len(points), -1), elements.start.tolist(), elements.end.tolist()
    for number, (start, end) in enumerate(zip(starts, ends, strict=True)):
        owner[start:end] = number
    one, other = KDTree(points).query_pairs(_TOUCHING, output_type="ndarray").T
    # Residues that are near in the chain are near in space, whatever the fold.
    is_kept = (owner[one] >= 0) & (owner[other] > owner[one]) & (other - one > 2)
    one, other = one[is_kept], other[is_kept]
    is_paired = np.linalg.norm(points[one] - points[other], axis=1) <= _PAIRED
    pairs, is_strand = owner[one] * len(starts) + owner[other], (elements.kind == "e").tolist()
    for pair in np.unique(pairs).tolist():
        (first, second), is_own = divmod(pair, len(starts)), pairs == pair
        if is_strand[first] and is_strand[second] and is_paired[is_own].sum() >= _LEAST_PAIRED:
            # Along parallel strands, the numbers of residues that face each other rise together.
            slope = np.cov(one[is_own], other[is_own])[0, 1]
            yield Contact(first, second, "parallel" if slope > 0 else "antiparallel")
        elif is_own.sum() >= _LEAST_TOUCHING:
            yield Contact(first, second, "")
