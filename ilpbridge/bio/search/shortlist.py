"""The few database proteins that are worth aligning with a query.

A seed is a short word that both share, with like residues taken as one. It is scored with its
surroundings, without gaps, and a protein ranks by its best seed.
"""

from collections.abc import Sequence

import numpy as np
from Bio.Align import substitution_matrices
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ilpbridge.bio.residues import AMINO_ACIDS, SPACER, Codes, joined

_GROUPS = ("LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H")  # Murphy et al., 2000
_GROUP_OF = np.array([next(n for n, g in enumerate(_GROUPS) if a in g) for a in AMINO_ACIDS])
_CHANCE_OF_ONE_GROUP = 0.15
_SEEDS_AT_A_RESIDUE = 300  # on average, which sets the length of a word
_MOST_SEEDS_AT_A_RESIDUE = 3000  # more come only from repeats
_SEEDS_AT_ONCE = 8192
_REACH = 24


class Shortlister:
    def __init__(self, database: Sequence[str]) -> None:
        self._codes, self._starts = joined(database, _REACH)
        rarity = np.log(_SEEDS_AT_A_RESIDUE / len(self._codes)) / np.log(_CHANCE_OF_ONE_GROUP)
        self._length = int(np.clip(np.round(rarity), 3, 7))
        words, places = self._words(self._codes)
        counts = np.bincount(words, minlength=len(_GROUPS) ** self._length)
        self._firsts = np.append(0, np.cumsum(counts))
        keys = words.astype(np.uint64) << np.uint64(32)
        keys |= places
        keys.sort()
        self._places = keys.astype(np.uint32)
        blosum = substitution_matrices.load("BLOSUM62")
        self._scores = np.full((SPACER + 1, SPACER + 1), -1, np.int8)
        self._scores[:20, :20] = [[blosum[a][b] for b in AMINO_ACIDS] for a in AMINO_ACIDS]

    def _words(self, codes: Codes) -> tuple[NDArray[np.int32], NDArray[np.uint32]]:
        """Each word of known residues as a number, and the place of its middle."""
        groups = np.append(_GROUP_OF, [-1, -1]).astype(np.int8)[codes]
        n_words = len(codes) - self._length + 1
        words, is_whole = np.zeros(n_words, np.int32), np.ones(n_words, np.bool_)
        for offset in range(self._length):
            words *= len(_GROUPS)
            words += groups[offset : offset + n_words]
            is_whole &= groups[offset : offset + n_words] >= 0
        return words[is_whole], np.flatnonzero(is_whole).astype(np.uint32) + self._length // 2

    def best(self, query: str, most: int) -> list[int]:
        """Places in the database, the likeliest first."""
        codes, _ = joined([query], _REACH)
        words, middles = self._words(codes)
        firsts = self._firsts[words]
        counts = np.minimum(self._firsts[words + 1] - firsts, _MOST_SEEDS_AT_A_RESIDUE)
        shifts = np.repeat(firsts - np.cumsum(counts) + counts, counts)
        theirs = self._places[shifts + np.arange(len(shifts))]
        ours = np.repeat(middles, counts)
        rows = sliding_window_view(codes.astype(np.uint16) * (SPACER + 1), 2 * _REACH)
        columns = sliding_window_view(self._codes, 2 * _REACH)
        scores = np.empty(len(ours), np.int16)
        for start in range(0, len(ours), _SEEDS_AT_ONCE):
            some = slice(start, start + _SEEDS_AT_ONCE)
            pairs = rows[ours[some] - _REACH] + columns[theirs[some] - _REACH]
            scores[some] = self._scores.take(pairs).sum(axis=1, dtype=np.int16)
        good = np.flatnonzero(scores > 0)
        good = good[np.argsort(-scores[good], kind="stable")]
        targets = np.searchsorted(self._starts, theirs[good], side="right") - 1
        return targets[np.sort(np.unique(targets, return_index=True)[1])][:most].tolist()
