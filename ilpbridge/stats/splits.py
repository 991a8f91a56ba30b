"""Dividing cases into folds, each with its training and its held-out part."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


class Split(NamedTuple):
    train: Numbers
    test: Numbers


def stratified(classes: Numbers, groups: Numbers | None, n_folds: int, seed: int) -> Numbers:
    """Each case's fold. A group stays whole."""
    from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    if np.bincount(classes).max() < n_folds:  # as when leaving one out
        kind, classes = (KFold if groups is None else kind), np.zeros_like(classes)
    splitter = kind(n_folds, shuffle=True, random_state=seed % 2**32)
    folds = np.zeros(len(classes), dtype=np.int64)
    with warnings.catch_warnings(action="ignore"):  # a rare class cannot be in every fold
        for number, (_, test) in enumerate(splitter.split(classes, classes, groups)):
            folds[test] = number
    return folds


def splits(folds: Numbers, entities: Sequence[Sequence[int]]) -> list[Split]:
    """A fold holds out its cases' first entities, and trains on no case that has any of them."""
    owners = np.repeat(np.arange(len(entities)), list(map(len, entities)))
    mentioned = np.array([entity for own in entities for entity in own])
    firsts = np.array([own[0] for own in entities])
    found = []
    for fold in np.unique(folds):
        is_free = np.ones(len(folds), dtype=np.bool_)
        is_free[owners[np.isin(mentioned, firsts[folds == fold])]] = False
        found.append(Split(np.flatnonzero(is_free), np.flatnonzero(folds == fold)))
    return found
