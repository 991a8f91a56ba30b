"""Finding binding sites in promoters, with JASPAR's matrices of counts."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from Bio import motifs

from ilpbridge.cover.jit import FloatRows, Floats
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import read_text
from ilpbridge.stats.splits import Numbers

LEAST_SCORE = 0.85  # of the way from a matrix's worst score to its best
_BASES = "ACGT"
_WORD = 5  # bases that are scored by one look-up
_PSEUDOCOUNT = 0.8
_FIX = "give matrices in JASPAR format, as jaspar.elixir.no has them"
_CODES = np.array([_BASES.find(chr(each)) % 5 for each in range(256)])  # 4 is any other letter
_MOST_BASES = 1 << 22  # that are scanned at once


class Matrix(NamedTuple):
    """`counts` is by position and base."""

    name: str
    counts: FloatRows


def read_matrices(path: Path) -> list[Matrix]:
    found, text = [], read_text(path, "file of matrices", _FIX)
    for record in re.finditer(r"^>[^\n]*(\n(?!>)[^\n]*)*", text, re.MULTILINE):
        lines = [line.strip() for line in record[0].split("\n") if line.strip()]
        try:
            (motif,) = motifs.parse(io.StringIO("\n".join(lines) + "\n"), "jaspar")
            counts = np.array([motif.counts[base] for base in _BASES], dtype=np.float64).T
            if len(lines) != 5 or lines[-1].count("[") != lines[-1].count("]"):
                raise ValueError
            if not 0 <= counts.min() <= counts.max() < 1e100:
                raise ValueError
        except Exception:  # Biopython raises plain ones
            problem = "this matrix does not have four whole rows of counts, of one length"
            place = Place(path, 1 + text.count("\n", 0, record.start()))
            raise InputError("bad-matrix", problem, _FIX, place) from None
        found.append(Matrix(motif.name or motif.matrix_id, counts))
    return found


def best_scores(matrices: Sequence[Matrix], promoters: Sequence[str]) -> FloatRows:
    """By matrix and promoter, the best site's score on either strand, or 0 below `LEAST_SCORE`."""
    coded = [_CODES[np.frombuffer(each.encode(), np.uint8)].astype(np.uint8) for each in promoters]
    frequencies = 1 + np.bincount(np.concatenate(coded), minlength=5)[:4]
    background = (frequencies + frequencies[::-1]) / 2 / frequencies.sum()
    longest = max(len(each.counts) for each in matrices)
    best = np.zeros((len(matrices), len(promoters)))
    sizes = np.cumsum([1 + len(each) for each in coded])
    for batch in np.split(np.arange(len(coded)), 1 + np.flatnonzero(np.diff(sizes // _MOST_BASES))):
        pieces = [np.append(coded[each], 4) for each in batch]
        owners = batch.repeat(list(map(len, pieces)))
        bases = np.concatenate([*pieces, np.full(longest + 2 * _WORD, 4)])
        words = np.lib.stride_tricks.sliding_window_view(bases, _WORD) @ 5 ** np.arange(_WORD)[::-1]
        order = np.argsort(words.astype(np.int16), kind="stable")
        for matrix, row in zip(matrices, best, strict=True):
            odds = _relative_odds(matrix.counts, background)
            for strand in (odds, odds[::-1, ::-1]):
                places, scores = _sites(strand, words, order, len(owners))
                np.maximum.at(row, owners[places], scores)
    return best


def _relative_odds(counts: FloatRows, background: Floats) -> FloatRows:
    """Log odds, scaled so that the worst site adds up to 0 and the best to 1."""
    odds = np.log(counts / background + _PSEUDOCOUNT)
    odds -= odds.min(axis=1, keepdims=True)
    return odds / (odds.max(axis=1).sum() or 1)


def _tables(odds: FloatRows) -> Iterator[tuple[int, Floats]]:
    """For each stretch of the matrix, where it starts and what each word scores there."""
    padded = np.zeros((len(odds) + _WORD, 5))
    padded[: len(odds), :4], padded[: len(odds), 4] = odds, -np.inf
    for start in range(0, len(odds), _WORD):
        yield start, sum(np.ix_(*padded[start : start + _WORD]), np.zeros(1)).ravel()


def _sites(odds: FloatRows, words: Numbers, order: Numbers, end: int) -> tuple[Numbers, Floats]:
    """The most telling stretch goes first, and a place is dropped once it cannot score enough."""
    tables = sorted(_tables(odds), key=lambda each: -each[1].max())
    slack = sum(table.max() for _, table in tables) - LEAST_SCORE + 1e-9
    start, first = tables[0]
    good = np.flatnonzero(first >= first.max() - slack)
    spans = words.searchsorted([good, good + 1], sorter=order).T
    places = np.concatenate([order[:0], *(order[low:high] for low, high in spans)]) - start
    places = places[(places >= 0) & (places < end)]
    scores, most = np.zeros(len(places)), 0.0
    for start, table in tables:
        scores, most = scores + table[words[places + start]], most + table.max()
        is_kept = scores >= most - slack
        places, scores = places[is_kept], scores[is_kept]
    return places, scores
