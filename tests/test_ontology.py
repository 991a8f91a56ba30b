"""Reading functional classes."""

import gzip

import pytest

from ilpbridge.bio.ontology import read_annotation
from ilpbridge.diagnostics import InputError

GENES = [["YAL001C", "TFC3"], ["YAL002W", "VPS8"], ["YAL003W"]]
OBO = """format-version: 1.2

[Term]
id: GO:0003674
name: molecular_function
namespace: molecular_function

[Term]
id: GO:0000001
name: binding
namespace: molecular_function
is_a: GO:0003674 ! molecular_function

[Term]
id: GO:0000002
name: catalysis
namespace: molecular_function
is_a: GO:0003674

[Term]
id: GO:0000003
name: helicase
namespace: molecular_function
alt_id: GO:0000033
def: "It unwinds." [GOC:x]
is_a: GO:0000002 ! catalysis
relationship: part_of GO:0000001 ! binding
relationship: part_of GO:0000004 ! repair
relationship: regulates GO:0000005

[Term]
id: GO:0000004
name: repair
namespace: biological_process

[Term]
id: GO:0000005
name: transport
namespace: molecular_function

[Term]
id: GO:0000006
name: old
is_obsolete: true
replaced_by: GO:0000005
"""


def gaf(*rows):
    lines = (
        f"SGD\tS{symbol}\t{symbol}\t{how}\t{term}\tref\tIDA\t\t{aspect}\t\t{others}\t\t\t\t\n"
        for symbol, how, term, aspect, others in rows
    )
    return "!gaf-version: 2.2\n" + "".join(lines)


def read(folder, *texts, genes=GENES, aspect=None):
    paths, notices = [folder / f"{n}.gz" for n in range(len(texts))], []
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(gzip.compress(text.encode()))
    found = read_annotation(paths, genes, notices.append, aspect)
    rows = [{t for t, has in zip(found.titles, row, strict=True) if has} for row in found.members]
    return rows, found, [each.code for each in notices]


def test_go_follows_is_a_and_part_of_within_an_aspect(tmp_path):
    annotations = gaf(
        ("TFC3", "enables", "GO:0000033", "F", ""),
        ("TFC3", "involved_in", "GO:0000004", "P", ""),
        ("OTHER", "enables", "GO:0000002", "F", "vps8"),  # a synonym that is another's symbol
        ("VPS8", "enables", "GO:0000006", "F", ""),
        ("VPS8", "NOT|enables", "GO:0000001", "F", ""),
        ("VPS8", "enables", "GO:0000099", "F", ""),
        ("EFB1", "enables", "GO:0003674", "F", "TEF5|yal003w"),
    )
    rows, found, codes = read(tmp_path, annotations, OBO, aspect="molecular_function")
    assert rows == [{"helicase", "binding", "catalysis"}, {"transport"}, set()]
    assert dict(zip(found.titles, found.levels, strict=True))["helicase"] == 2
    assert (found.unmatched, codes) == (("SOTHER",), ["unknown-terms"])
    assert "repair" in read(tmp_path, OBO, annotations)[0][0]
    assert read(tmp_path, annotations)[2] == ["no-ontology"]


@pytest.mark.parametrize(
    "text",
    [
        "orf\tfuncat\nyal001c\t01.02\nYAL001C\t02\nVPS8\t02\nYAL003W\t99\n",
        "\ufeffYAL001C,01.02;02\r\n\r\nYAL002W,02\r\n",
        "class,notes,gene\n01.02|02,,TFC3\n02,,VPS8\n",
        "My genes\n\nGene;Class\nTFC3;01.02@02\nVPS8;02\n",
        ">YAL001c 01.02;02  TFC3\nMK\n>YAL002w 02\nMK\n>YAL003w 99\nMK\n",
    ],
)
def test_funcat_however_it_is_written(tmp_path, text):
    scheme = "# FunCat\n01 METABOLISM\n01.02 nitrogen, sulfur\n02 ENERGY\n99 UNCLASSIFIED PROTEINS"
    expected = [{"METABOLISM", "nitrogen, sulfur", "ENERGY"}, {"ENERGY"}, set()]
    assert read(tmp_path, scheme, text)[0] == expected


def test_sanger_classes_join_on_the_locus_and_unknowns_are_no_class(tmp_path):
    text = """class([1,0,0,0],"Metabolism ").\nclass([1,10,0,0],"Regulation; ").
    function(tb186, [1,10,0,0], /* Prolog's layout is free */
             'bglS', "beta-glucosidase (a), b").
    class([5,0,0,0],"Conserved hypotheticals ").\nfunction(tb7,[5,0,0,0],'null',"null").\n"""
    rows, found, _ = read(tmp_path, text, genes=[["Rv0186A"], ["Rv0186c"], ["Rv0007"]])
    assert rows == [set(), {"Metabolism", "Regulation"}, set()]
    assert found.hierarchy.links == {"1": [], "1.10": ["1"]}


def test_tables_of_uniprot_of_sgd_and_of_parents(tmp_path):
    uniprot = (
        "Entry\tGene Names\tLength\tGene Ontology IDs\nP1\tx TFC3\t9\tGO:0000002; GO:0000005\n"
    )
    assert read(tmp_path, uniprot, OBO)[0][0] == {"catalysis", "transport"}
    slim = "YAL002W\tVPS8\tS2\tP\trepair\tGO:0000004\tORF\nYAL001C\tTFC3\tS1\tP\tother\t\tORF\n"
    assert read(tmp_path, slim)[0] == [set(), {"repair"}, set()]
    assert read(tmp_path, slim.replace("\t", ";"), OBO)[0] == [set(), {"repair"}, set()]
    rows = read(tmp_path, "TFC3,kinase\n", "class,parent\nkinase,enzyme\nkinase,signal\n")[0]
    assert rows[0] == {"kinase", "enzyme", "signal"}


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("b0001,01\nb0002,02\n", "no-match", 0),
        (OBO, "bad-classes", 0),
        ("TFC3\nVPS8\n", "bad-classes", 0),
        ("!gaf-version: 2.2\nSGD S1 TFC3\n", "bad-classes", 2),
        ('class([1,0],"A").\nfunction(tb1,[1,', "syntax", 2),
        ('class([1,0],"A").\n:- halt.\n', "bad-classes", 2),
    ],
)
def test_bad_files_are_refused(tmp_path, text, code, line):
    with pytest.raises(InputError) as caught:
        read(tmp_path, text)
    assert (caught.value.diagnostic.code, caught.value.diagnostic.place.line) == (code, line)
