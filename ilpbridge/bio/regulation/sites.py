"""Which genes have which binding sites: from tables, or by scanning their promoters."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ilpbridge.bio.regulation.genes import NO_GENE, Genes, filled_columns
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place
from ilpbridge.files import read_start
from ilpbridge.task.tables.numbers import is_unmeasured, parse

_MATRIX = re.compile(r"\s*>.*\n\s*[ACGT]?[ \t]*\[?[ \t]*[\d.]+[ \t]+[\d.]", re.IGNORECASE)
_OTHER_MATRICES = re.compile(r"^MEME version|^P[O0]\s+A\s+C\s+G\s+T\b", re.MULTILINE)
_GENES_FIRST = re.compile(
    r"(gene|orf|target).* .*(tf|factor|motif|site|regulator).*", re.IGNORECASE
)
_FRACTION = re.compile(r"-?\d*[.,]\d+")
_DIGITS = 3


def read_sites(paths: Sequence[Path], genes: Genes, notify: Notify) -> pd.DataFrame:
    """A row for each `gene`, by number, and `site`, with its best `score` or NaN.

    A site is named after its factor's identifier, if that is a gene of the matrix.
    """
    kinds = {path: _kind(path) for path in paths}
    promoters, matrices = ([p for p in paths if kinds[p] == kind] for kind in ("fasta", "jaspar"))
    if bool(promoters) != bool(matrices):
        has, lacks = ("promoters", "matrices") if promoters else ("matrices", "promoters")
        problem = f"this file has {has}, but no {lacks} were given"
        fix = "give both, as in `--sites upstream.fasta --sites yeast.jaspar`"
        raise InputError("bad-sites", problem, fix, Place((promoters or matrices)[0]))
    found = [_listed(path, genes, notify) for path in paths if kinds[path] == "table"]
    found += [_scanned(path, matrices, genes, notify) for path in promoters]
    sites = pd.concat(found).query(f"gene != {NO_GENE}")
    codes, names = pd.factorize(sites["site"])
    spellings: dict[str, str] = {}
    known = [
        spellings.setdefault(name.casefold(), name) if gene == NO_GENE else genes.ids[gene]
        for name, gene in zip(names, genes.numbers(names), strict=True)
    ]
    sites["site"] = np.array(known, dtype=object)[codes]
    return sites.groupby(["gene", "site"], as_index=False).max()


def _kind(path: Path) -> str:
    start = read_start(path, "file of sites", "check the path, and save the file as UTF-8")
    if _OTHER_MATRICES.search(start):
        problem = "these matrices are in the format of MEME or TRANSFAC"
        raise InputError("bad-matrix", problem, "download them in JASPAR format", Place(path))
    return "jaspar" if _MATRIX.match(start) else "fasta" if start.lstrip()[:1] == ">" else "table"


def _listed(path: Path, genes: Genes, notify: Notify) -> pd.DataFrame:
    """A row has a factor or motif and then its genes, or one gene and perhaps a score."""
    table = filled_columns(path, "table of sites")
    if table.shape[1] < 2:
        problem = "this file has one column"
        fix = "give a factor or motif and then a gene in each row, and perhaps a score"
        raise InputError("bad-sites", problem, fix, Place(path))
    if table.shape[1] == 3 and table[0].head(100).str.fullmatch(_FRACTION).mean() > 0.5:
        table = table[[1, 2, 0]].set_axis(range(3), axis=1)
    whole, table = table, genes.below_heading(table, 2)
    header = " ".join(whole.iloc[: len(whole) - len(table), :2].tail(1).to_numpy().ravel())
    cells = table.to_numpy()
    further = cells[:, 2:][cells[:, 2:] != ""]
    if len(further) and (genes.numbers(further) != NO_GENE).mean() > 0.5:
        rows, columns = np.nonzero(cells[:, 1:] != "")
        targets = genes.match(path, cells[rows, 1 + columns])
        return pd.DataFrame({"gene": targets, "site": cells[rows, 0], "score": np.nan})
    if len(lacking := table.index[(cells[:, :2] == "").any(axis=1)]) and not _are_lists(table):
        problem, fix = "this row lacks its factor or its gene", "complete it, or download again"
        raise InputError("bad-sites", problem, fix, Place(path, lacking[0]))
    sites, targets = cells[:, 0], cells[:, 1]
    if _GENES_FIRST.fullmatch(header):
        sites, targets = targets, sites
    elif len({*genes.numbers(sites).tolist()}) > 2 * len({*targets}):
        message = (
            "the first column has many more names than the second, so it is taken as the genes"
        )
        notify(Diagnostic("note", "site-columns", message, "", Place(path)))
        sites, targets = targets, sites
    return pd.DataFrame(
        {"gene": genes.match(path, targets), "site": sites, "score": _scores(table, path)}
    )


def _are_lists(table: pd.DataFrame) -> bool:
    """Whether each factor has one row, in which it may list no gene."""
    return bool(table[0].is_unique and table[0].all())


def _scores(table: pd.DataFrame, path: Path) -> np.ndarray:
    """The third column, if it has numbers."""
    codes, texts = pd.factorize(table[2]) if 2 in table else (np.zeros(len(table), int), [""])
    numbers = pd.to_numeric(pd.Series(texts).str.replace(",", "."), errors="coerce").to_numpy(float)
    is_number = np.isfinite(numbers)
    if is_number[codes].mean() < 0.5:
        return np.full(len(table), np.nan)
    numbers = np.where(is_number, numbers, np.nan)
    for code in np.flatnonzero(~is_number).tolist():
        numbers[code] = np.nan if (number := parse(texts[code], ".")) is None else number
        if number is None and texts[code] and not is_unmeasured(texts[code]):
            problem, fix = f"the score `{texts[code]}` is not a number", "correct or remove it"
            place = Place(path, table.index[int(np.argmax(codes == code))])
            raise InputError("bad-sites", problem, fix, place)
    return numbers[codes]


def _scanned(path: Path, files: Sequence[Path], genes: Genes, notify: Notify) -> pd.DataFrame:
    from ilpbridge.bio.fasta import read_fasta  # Biopython is an extra
    from ilpbridge.bio.regulation.scan import best_scores, read_matrices

    matrices = [matrix for each in files for matrix in read_matrices(each)]
    records = read_fasta(path, notify, "dna")
    targets = genes.match(path, list(records))
    scores = best_scores(matrices, [record.sequence for record in records.values()])
    rows, columns = np.nonzero(scores)
    names = np.array([each.name for each in matrices], dtype=object)
    found = scores[rows, columns].round(_DIGITS)
    return pd.DataFrame({"gene": targets[columns], "site": names[rows], "score": found})
