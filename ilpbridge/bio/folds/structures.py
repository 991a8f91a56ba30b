"""The protein chains of a PDB or mmCIF file."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import gemmi
import numpy as np

from ilpbridge.bio.secondary import Chain
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import read_text

_Chains = dict[str, list[gemmi.Residue]]
_FETCH_AGAIN = "download or make it again"
_END = re.compile(r"^END\b", re.MULTILINE)
_BACKBONE = ("N", "CA", "C", "O")
_WIDTH_OF_COORDINATES = 54
_WIDTH_READ = 72  # old files number their lines beyond this
_CLASS = gemmi.Helix.HelixClass


def read_structure(path: Path, *, is_cif: bool) -> Iterator[Chain]:
    """Of the first model. If the file declares no helix or strand, DSSP assigns them."""
    structure = _parsed(read_text(path, "structure", _FETCH_AGAIN), path, is_cif=is_cif)
    structure.remove_alternative_conformations()
    structure.setup_entities()
    chains: _Chains = {}
    for chain in itertools.chain(*itertools.islice(structure, 1)):
        if residues := [each for each in chain.get_polymer() if _is_placed(each)]:
            chains.setdefault(chain.name, []).extend(residues)
    if not chains:
        fix = f"leave it out or, if it is cut short, {_FETCH_AGAIN}"
        raise InputError("bad-structure", "this structure holds no protein", fix, Place(path))
    # Predicted models list their helices with no class, and their strands where gemmi sees none.
    is_declared = len(structure.sheets) or any(
        each.pdb_helix_class != _CLASS.UnknownHelix for each in structure.helices
    )
    states = _declared(structure, chains) if is_declared else _assigned(chains, path)
    entry = dict(structure.info).get("_entry.id", "")
    entry = entry if re.fullmatch(r"\d\w{3}", entry) else _stem(path)
    for (letter, residues), own in zip(chains.items(), states, strict=True):
        codes = (gemmi.find_tabulated_residue(each.name).one_letter_code for each in residues)
        yield Chain(
            f"{entry}:{letter}",
            "".join(codes).upper().replace(" ", "X"),
            own,
            np.array([each.seqid.num for each in residues]),
            np.array([each.get_ca().pos.tolist() for each in residues]),
        )


def _is_placed(residue: gemmi.Residue) -> bool:
    return bool(residue.get_ca()) and residue.seqid.num is not None


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def _parsed(text: str, path: Path, *, is_cif: bool) -> gemmi.Structure:
    last = text.rstrip().rpartition("\n")[2]
    # Programs often write no end, but the archive's files, which have these records, always do.
    if is_cif:
        is_cut = "\n_pdbx_database_status." in text and not last.startswith("#")
    else:
        is_cut = "\nSEQRES" in text and "\nREMARK   2" in text and not _END.search(text)
        is_cut |= last[:4] in ("ATOM", "HETA") and len(last) < _WIDTH_OF_COORDINATES
    if is_cut:
        problem = "this structure is cut short: the file stops before its last record"
        raise InputError("truncated-file", problem, _FETCH_AGAIN, Place(path))
    text = text.encode("ascii", "replace").decode()  # gemmi cuts fields by bytes
    try:
        if is_cif:
            return gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
        return gemmi.read_pdb_string(text, max_line_length=_WIDTH_READ)
    except (ValueError, RuntimeError, IndexError) as error:
        problem = f"cannot read this structure, which may be cut short or damaged: {error}"
        raise InputError("bad-structure", problem, _FETCH_AGAIN, Place(path)) from None


def _declared(structure: gemmi.Structure, chains: _Chains) -> list[str]:
    states = {letter: np.full(len(residues), "C") for letter, residues in chains.items()}
    places = {
        (letter, str(residue.seqid)): place
        for letter, residues in chains.items()
        for place, residue in enumerate(residues)
    }
    # The PDB's helices have one residue more at each end than DSSP's.
    spans = [(each.start, each.end, 1, "H") for each in structure.helices]
    spans += [(x.start, x.end, 0, "E") for sheet in structure.sheets for x in sheet.strands]
    for start, end, trim, state in spans:
        first, last = (places.get((x.chain_name, str(x.res_id.seqid))) for x in (start, end))
        if first is not None and last is not None:
            states[start.chain_name][first + trim : last + 1 - trim] = state
    return ["".join(each) for each in states.values()]


def _assigned(chains: _Chains, path: Path) -> list[str]:
    import mdtraj  # slow to import

    topology, points = mdtraj.Topology(), []
    for residues in chains.values():
        chain = topology.add_chain()
        for residue in residues:
            own = topology.add_residue(residue.name, chain)
            for atom in filter(None, (residue.find_atom(name, "*") for name in _BACKBONE)):
                topology.add_atom(atom.name, mdtraj.element.get_by_symbol(atom.name[0]), own)
                points.append(atom.pos.tolist())
    nanometres = np.array([points]) / 10
    (found,) = mdtraj.compute_dssp(mdtraj.Trajectory(nanometres, topology), simplified=False)
    if np.mean(found == "NA") > 0.5:
        problem = "this structure declares no helix or strand, and has no backbone to find them by"
        fix = "give one that has the atoms N, CA, C and O, or `HELIX` and `SHEET` records"
        raise InputError("bad-structure", problem, fix, Place(path))
    found[np.isin(found, ("NA", " "))] = "C"
    ends = np.cumsum([len(residues) for residues in chains.values()])
    return ["".join(each) for each in np.split(found, ends[:-1])]
