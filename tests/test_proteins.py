"""FASTA files, annotations, and the facts about a protein."""

import gzip
import random

import numpy as np
import pytest
from Bio.SeqUtils.ProtParam import ProteinAnalysis
from proteins import protein

from ilpbridge.bio.fasta import read_fasta
from ilpbridge.bio.proteins.annotations import read_annotations
from ilpbridge.bio.proteins.base import MEASURES, FactBase
from ilpbridge.bio.proteins.measures import measure
from ilpbridge.bio.proteins.predictor import built_in
from ilpbridge.bio.proteins.structures import read_structures
from ilpbridge.bio.residues import AMINO_ACIDS
from ilpbridge.diagnostics import InputError


def read(tmp_path, text, kind="protein"):
    path, notices = tmp_path / "given.fasta", []
    path.write_bytes(text.encode())
    records = read_fasta(path, notices.append, kind)
    return {name: each.sequence for name, each in records.items()}, [x.code for x in notices]


@pytest.mark.parametrize(
    "text",
    [
        ">a\nMKXUL\n>b\nWWE\n",
        ">a first\r\nmkx\r\nul*\r\n\r\n\r\n>b\r\nwwe",
        "\ufeff; a comment\n> a\n  1 MK* UL\n\ufeff>b\nW-W.E\n",
        ">sp|a|A_HUMAN Some name\nMKXUL\n>b|gene|Its description\nWWE\n",
        ">a\rMKXUL\r>b\rWWE\r",
    ],
)
def test_fasta_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == ({"a": "MKXUL", "b": "WWE"}, [])


def test_names_that_share_a_prefix_stay_whole(tmp_path):
    assert list(read(tmp_path, ">eco|b1\nMKL\n>eco|b2\nMKW\n")[0]) == ["eco|b1", "eco|b2"]


@pytest.mark.parametrize(
    ("text", "kind", "code", "line"),
    [
        (">a\nMKL\n\n>a again\nMKW\n", "protein", "duplicate-name", 4),
        (">a\nacgtnacgu\n", "protein", "dna-as-protein", 1),
        (">a\nACGT\n>b\nMKLE\n", "dna", "bad-fasta", 3),
        (">a\nMKL\n>\nMKW\n", "protein", "bad-fasta", 3),
        (">a\nMKL?\n", "protein", "bad-fasta", 1),
        ("MKL\n", "protein", "bad-fasta", 0),
        (">a\n", "protein", "bad-fasta", 0),
    ],
)
def test_a_faulty_fasta_file_is_refused(tmp_path, text, kind, code, line):
    with pytest.raises(InputError) as caught:
        read(tmp_path, text, kind)
    assert (caught.value.diagnostic.code, caught.value.diagnostic.place.line) == (code, line)


def test_a_few_useless_records_are_named_and_skipped(tmp_path):
    text = f">a\nMKL\n>a\nMKL\n>empty\n>gene\n{'ACGT' * 9}\n>antifreeze\n{'AAT' * 12}\n"
    found, codes = read(tmp_path, text)
    assert list(found) == ["a", "antifreeze"]
    assert sorted(codes) == ["dna-as-protein", "duplicate-name", "empty-sequence"]


def test_swiss_prot_flat_file(data, tmp_path):
    path = data / "bio/homology/swissprot_sample_100.dat.gz"
    found = read_annotations([path], print)
    facts = found.of("P15455")
    assert facts == found.of("Q3E711") == found.of("cru4_arath") == found.of("P15455-2")
    assert set(facts) > {
        ("keyword", "seed storage protein"),
        ("description", "cruciferin"),
        ("mnemonic", "CRU4"),
        ("lineage", "Brassicaceae"),
        ("go", "GO:0045735"),
        ("db_ref", "PROSITE:PS00305"),
    }
    bases = {v.split(":")[0] for key in found.entries for p, v in found.of(key) if p == "db_ref"}
    assert "Pfam" in bases and not bases & {"SUPFAM", "Gene3D", "InterPro"}
    (tmp_path / "cut.dat").write_bytes(gzip.decompress(path.read_bytes())[:3000])
    with pytest.raises(InputError, match="cut short"):
        read_annotations([tmp_path / "cut.dat"], print)


@pytest.mark.parametrize(
    "header",
    [
        "Entry\tProtein names\tKeywords\tTaxonomic lineage\tGene Ontology (GO)\teggNOG\tSUPFAM",
        "entry\tProtein names\tKEYWORDS\tTaxonomic lineage (ALL)\tGene ontology IDs"
        "\tCross-reference (eggNOG)\tCross-reference (SUPFAM)",
    ],
)
def test_uniprot_table(tmp_path, header):
    row = "P1\tAldolase (EC 4.1.-.-)\tLyase;Zinc\tBacteria (superkingdom)\tzinc [GO:0008270]"
    (tmp_path / "a.tsv").write_text(f"{header}\n{row}\tCOG1;COG2;\tSSF51569;\n")
    assert read_annotations([tmp_path / "a.tsv"], print).of("p1") == [
        ("description", "aldolase"),
        ("db_ref", "EC:4"),
        ("db_ref", "EC:4.1"),
        ("keyword", "lyase"),
        ("keyword", "zinc"),
        ("lineage", "Bacteria"),
        ("go", "GO:0008270"),
        ("db_ref", "eggNOG:COG1"),
        ("db_ref", "eggNOG:COG2"),
    ]


def test_measures_are_biopythons():
    chance = random.Random(1)
    sequences = [protein(chance, chance.randint(40, 300)) for _ in range(20)]
    for sequence, row in zip(sequences, measure(sequences), strict=True):
        pairs = [sequence[n : n + 2] for n in range(len(sequence) - 1)]
        analysis = ProteinAnalysis(sequence)
        expected = [
            *(sequence.count(a) / len(sequence) for a in AMINO_ACIDS),
            *(pairs.count(a + b) / len(pairs) for a in AMINO_ACIDS for b in AMINO_ACIDS),
            analysis.molecular_weight(),
            len(sequence),
        ]
        assert row[:-1] == pytest.approx(expected, rel=1e-5)
        assert max(row[-1], 4.05) == pytest.approx(analysis.isoelectric_point(), abs=0.01)


def test_levels_are_tenths_whichever_proteins_are_asked_about():
    chance = random.Random(2)
    sequences = {f"p{n}": protein(chance, n) for n in range(1, 101)}
    levels = FactBase(sequences).levels(list(sequences))
    assert levels[:, MEASURES.index(("chain_length",))].tolist() == sorted([*range(1, 11)] * 10)
    assert (FactBase(sequences).levels(["p77", "p3"]) == levels[[76, 2]]).all()
    text = FactBase(sequences).prolog(["p77"])
    for (name, *arguments), level in zip(MEASURES, levels[76], strict=True):
        assert f"{name}({','.join(['p77', *arguments])},{level}).\n" in text


def test_the_predictor_tells_helix_from_strand():
    helix, strand, coil = "AEELLKKAEELLKKAEELLKK", "GKTVTVTVTVNG", "GPSGNPGSPG"
    found = built_in().predict([helix, strand, coil, "M"])
    assert [max(each, key=each.count) for each in found[:3]] == ["H", "E", "C"]
    assert built_in().predict([strand]) == [found[1]] and len(found[3]) == 1


def test_given_structures_replace_the_prediction(tmp_path):
    sequences = {"a": "MKLV", "b": "WWEE", "c": "GPGP"}
    rows = (f"{n:4} {x} H   0.100  0.800  0.100\n" for n, x in enumerate("MKLV", 1))
    (tmp_path / "any.ss2").write_text("# PSIPRED VFORMAT (PSIPRED V4.0)\n\n" + "".join(rows))
    (tmp_path / "b.horiz").write_text("Conf: 999\nPred: CEE\n  AA: WWE\n")
    found = read_structures([tmp_path], sequences)
    assert found == {"a": "HHHH", "b": "CEE"}
    helix, strand, _ = FactBase(sequences, structures=found).levels(list(sequences))[:, -3:].T
    assert (np.argmax(helix), np.argmax(strand)) == (0, 1)
    with pytest.raises(InputError, match="unmatched-structures"):
        read_structures([tmp_path], {"c": "GPGP"})
