"""Numbers that follow from a protein's residues, for many proteins at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from Bio.Data.IUPACData import protein_weights
from Bio.SeqUtils import IsoelectricPoint
from numpy.typing import NDArray

from ilpbridge.bio.residues import AMINO_ACIDS, SPACER, joined

_WATER = 18.0153
_N_CODES = SPACER + 1
_WEIGHTS = np.array([protein_weights[letter] - _WATER for letter in AMINO_ACIDS])
_HALVINGS = 14  # of the range of pH, which leaves it within 0.001


def measure(sequences: Sequence[str]) -> NDArray[np.float32]:
    """For each: 20 residue ratios, 400 pair ratios, molecular weight, length and pI."""
    codes, starts = joined(sequences, 1)
    lengths = np.diff(starts, append=len(codes)) - 1
    owners = np.repeat(np.arange(len(sequences)) * _N_CODES**2, lengths + 1)
    pairs = (codes[1:].astype(np.intp) * _N_CODES + np.append(codes[2:], SPACER)) + owners
    counted = np.bincount(pairs, minlength=len(sequences) * _N_CODES**2)
    counted = counted.reshape(-1, _N_CODES, _N_CODES)
    counts = counted.sum(axis=2)[:, :20]
    n_unknown = lengths - counts.sum(axis=1)
    columns = [
        counts / lengths[:, None],
        counted[:, :20, :20].reshape(-1, 400) / np.maximum(1, lengths - 1)[:, None],
        counts @ _WEIGHTS + n_unknown * _WEIGHTS.mean() + _WATER,
        lengths,
        _isoelectric_points(sequences, counts),
    ]
    return np.column_stack(columns).astype(np.float32)


def _isoelectric_points(sequences: Sequence[str], counts: NDArray[np.intp]) -> NDArray[np.float64]:
    """Bjellqvist's, with Biopython's constants. Its own search takes one protein at a time."""
    basic, acidic = IsoelectricPoint.positive_pKs, IsoelectricPoint.negative_pKs
    n_ends = [IsoelectricPoint.pKnterminal.get(each[0], basic["Nterm"]) for each in sequences]
    c_ends = [IsoelectricPoint.pKcterminal.get(each[-1], acidic["Cterm"]) for each in sequences]
    groups: list[tuple[int, Any, Any]] = []
    for sign, ends, pks in ((1, n_ends, basic), (-1, c_ends, acidic)):
        groups.append((sign, 1, np.array(ends)))
        groups += [(sign, counts[:, n], pks[a]) for n, a in enumerate(AMINO_ACIDS) if a in pks]
    ph = np.full(len(sequences), 7.0)
    for halving in range(1, _HALVINGS + 1):
        charge = sum(sign * n / (1 + 10 ** (sign * (ph - pk))) for sign, n, pk in groups)
        ph += np.sign(charge) * 7 / 2**halving
    return ph
