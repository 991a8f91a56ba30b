"""Each gene's homologues, without those that would give its class away."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ilpbridge.bio.fasta import Record
from ilpbridge.bio.function.inputs import Inputs
from ilpbridge.bio.search.tables import read_hits
from ilpbridge.diagnostics import Notify
from ilpbridge.stats.splits import Numbers

SURE = 1e-5  # the E-value that joins two genes in a cluster
# An entry this like a gene is that gene's own, from another release or a sister strain.
_SAME_PROTEIN = 0.9
_WORD = 5  # residues

Find = Callable[[Mapping[str, Record], Mapping[str, Record]], pd.DataFrame]


def find_homologues(
    inputs: Inputs, tables: Sequence[Path], find: Find, notify: Notify
) -> pd.DataFrame:
    """`query`, `target` and `evalue`, each gene's best first.

    An entry that is any gene's own is no gene's homologue, as it would tell that gene's class.
    """
    genes, database = inputs.genes, inputs.database
    if tables:
        hits = read_hits(tables, genes, database | genes, notify)
        is_gene = hits["target"].isin(genes.keys())
        within, beyond = hits[is_gene] if is_gene.any() else find(genes, genes), hits[~is_gene]
    else:
        within = find(genes, genes)
        beyond = find(genes, database) if database else within[:0]
    within = within[within["query"] != within["target"]]
    beyond = beyond[~beyond["target"].isin(_own_entries(beyond, genes, database))]
    found = pd.concat([within, beyond])[["query", "target", "evalue"]]
    return found.sort_values(["query", "evalue"], kind="stable", ignore_index=True)


def _own_entries(
    hits: pd.DataFrame, genes: Mapping[str, Record], database: Mapping[str, Record]
) -> set[str]:
    sequences = {record.sequence for record in genes.values()}
    own = {name for name, each in database.items() if name in genes or each.sequence in sequences}
    sure = hits[hits["evalue"] <= SURE]
    own.update(sure["target"][sure["identity"] >= _SAME_PROTEIN])
    for query, targets in sure[sure["identity"].isna()].groupby("query")["target"]:
        ours = genes[str(query)].sequence
        words = {ours[start : start + _WORD] for start in range(len(ours))}
        own.update(x for x in targets if _is_copy(words, len(ours), database[x].sequence))
    return own


def _is_copy(words: set[str], length: int, theirs: str) -> bool:
    """For HMMER's tables, which give no identity."""
    n_shared = sum(theirs[start : start + _WORD] in words for start in range(0, len(theirs), _WORD))
    return _WORD * n_shared >= _SAME_PROTEIN**_WORD * min(length, len(theirs))


def clusters_of(hits: pd.DataFrame, genes: pd.Index) -> Numbers:
    """A number for each gene, which it shares with all that a chain of sure hits leads to."""
    sure = hits[(hits["evalue"] <= SURE) & hits["target"].isin(genes)]
    ends = genes.get_indexer(pd.Index(sure["query"])), genes.get_indexer(pd.Index(sure["target"]))
    links = coo_array((np.ones(len(sure)), ends), shape=(len(genes), len(genes)))
    return connected_components(links, directed=False)[1].astype(np.int64)
