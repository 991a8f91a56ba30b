"""Reading domains, their secondary structure and their SCOP labels."""

import gzip
import re

import pytest

from ilpbridge import IlpError, folds
from ilpbridge.bio.folds.domains import read_domains
from ilpbridge.bio.folds.elements import find_contacts, find_elements, topology
from ilpbridge.bio.folds.reading import files_in
from ilpbridge.bio.run import Run
from ilpbridge.bio.scop import read_scop

SS = ">1ABC:A:sequence\nMKVLAAGP\nLE\n>1ABC:A:secstr\n HHHHHT \n  \n"
TABLE = "sid\tsccs\tsequence\tdssp\nd1abca_\ta.1.1.2\tMKVLAAGPLE\tCHHHHHTCCC\n"
CLA = "d1abca_\t1abc\tA:\ta.1.1.2\t14984\tcl=46456,cf=46457\n"


def write(folder, name, text):
    content = text.encode()
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return folder / name


def read(path, *labels):
    return read_domains(files_in([path]), read_scop(labels), Run())


def refusal(call, *args, **options):
    with pytest.raises(IlpError) as raised:
        call(*args, **options)
    return raised.value.diagnostic


@pytest.fixture
def structures(data):
    return data / "bio" / "folds" / "structures"


def unzipped(path):
    return gzip.decompress(path.read_bytes()).decode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ss.txt", SS),
        ("ss.txt.gz", SS),
        ("ss.txt", "\ufeff\n" + SS.replace("\n", "\r\n") + "\r\n"),
        ("ss.txt", SS.replace("\n", " \n")),
        ("ss_dis.txt", SS + ">1ABC:A:disorder\n--------\nXX\n"),
        ("d.tsv.gz", TABLE),
        ("d.csv", "My domains\n\n" + TABLE.replace("\t", ";").upper()),
        ("d.csv", "Domain,Seq,Secondary structure\nd1abca_,mkvlaagple,-hhhhht---\n"),
    ],
)
def test_each_form_gives_the_same_domain(tmp_path, name, text):
    (domain,) = read(write(tmp_path, name, text), write(tmp_path, "dir.cla", CLA))
    assert (domain.name.lower(), domain.fold) == ("d1abca_", "a.1")
    assert (domain.chain.sequence, domain.chain.states) == ("MKVLAAGPLE", "CHHHHHTCCC")


@pytest.mark.parametrize(
    "labels",
    [
        "# a comment\n" + CLA,
        "14984\tpx\ta.1.1.2\td1abca_\t1abc A:\n46457\tcf\ta.1\t-\tGlobin-like\n",
        ">d1abca_ a.1.1.2 (A:) Hemoglobin I {Ark clam [TaxId: 6561]}\nmkvlaagple\n",
        ">d1abca_ a.1.1.2\nMKV\n",
        'Labels\r\n"id","fold"\r\n"D1ABCA_","A.1"\r\n',
        "d1abc__ a.1.1.2\n",
        "1abc:A;a.1\n",
        "a.1\td1abca_\n",
    ],
)
def test_each_source_of_labels_finds_the_chain(tmp_path, labels):
    (domain,) = read(write(tmp_path, "ss.txt", SS), write(tmp_path, "labels", labels))
    assert domain.fold == "a.1"


@pytest.mark.parametrize(
    ("name", "text", "code", "line"),
    [
        ("d.tsv", TABLE.replace("TCCC", "TCC"), "dssp-length", 2),
        ("d.tsv", TABLE[:-15], "dssp-length", 2),
        ("d.tsv", TABLE.replace("TCCC", "TCCZ"), "bad-dssp", 2),
        ("d.tsv", TABLE.replace("a.1.1.2", "globin"), "bad-labels", 2),
        ("d.tsv", TABLE.replace("dssp", "notes"), "missing-column", 0),
        ("d.tsv", TABLE + "d1abca_\ta.1\tMK\tCC\n", "duplicate-name", 0),
        ("ss.txt", SS.replace(" \n", "\n"), "dssp-length", 4),
        ("ss.txt", SS[:26], "truncated-file", 1),
        ("d.fasta", ">d1abca_ a.1.1.2\nMKV\n", "no-domains", 0),
    ],
)
def test_a_fault_is_named_and_placed(tmp_path, name, text, code, line):
    fault = refusal(read, write(tmp_path, name, text))
    assert (fault.code, fault.place.line) == (code, line)


def test_labels_that_fit_nothing_and_small_folds_are_refused(tmp_path):
    chains, other = write(tmp_path, "ss.txt", SS), write(tmp_path, "x", CLA.replace("abc", "xyz"))
    fault = refusal(folds, chains, labels=other)
    assert fault.code == "no-shared-identifiers"
    assert "`1ABC:A`" in fault.message and "`d1xyza_`" in fault.message
    assert refusal(folds, chains, top=2).code == "no-labels"
    assert refusal(folds, chains, labels=write(tmp_path, "x", CLA[:15])).code == "truncated-file"
    table = write(tmp_path, "d.tsv", TABLE)
    assert refusal(folds, table).message == "fold a.1 has too few domains: 1"
    assert refusal(folds, table, fold="b.7").message == "fold b.7 has too few domains: 0"


def test_scops_own_files(data):
    samples = data / "bio" / "folds" / "scop_format_samples"
    classes, described = (read_scop([next(samples.glob(f"dir.{x}*"))]) for x in ("cla", "des"))
    assert len(classes.sccs) == 14 and classes.regions["d3sdhb_"] == ("3sdh", "B:")
    assert (described.sccs, described.regions) == (classes.sccs, classes.regions)
    assert described.names["a.1"] == "Globin-like"


def test_every_structure_loads_and_formats_agree(structures):
    found = {path.name.removesuffix(".gz"): read(path) for path in structures.iterdir()}
    assert all(found.values())
    shapes = {
        name: [(x.name, x.chain.sequence, topology(x.chain)) for x in domains]
        for name, domains in found.items()
    }
    assert shapes["1A8O.cif"] == shapes["1A8O.pdb"] and shapes["2BEG.dssp"] == shapes["2BEG.pdb"]
    assert shapes["1A8O.pdb"][0][1].startswith("MDIRQ")  # a selenomethionine comes first
    assert [(name, len(x)) for name, x, _ in shapes["2HHB.pdb"]][:2] == [
        ("2HHB:A", 141),
        ("2HHB:B", 146),
    ]
    assert [name for name, _, _ in shapes["1LCD.cif"]] == ["1LCD:A"]  # the others are DNA


def test_bare_coordinates_get_the_states_that_dssp_gives(structures):
    (chain,) = (each.chain for each in read(structures / "d1rp0a1.pdb.gz"))
    table = unzipped(structures.parent / "scop40_dssp.tsv.gz")
    *_, sequence, states = re.search(r"d1rp0a1\t.*", table)[0].split("\t")
    assert chain.sequence == sequence
    assert sum(map(str.__eq__, chain.states, states)) > 0.98 * len(states)
    # A Rossmann fold: a helix lies over two parallel strands, and a hairpin follows later.
    contacts = set(find_contacts(chain.alpha_carbons, find_elements([chain])))
    assert {(1, 3, "parallel"), (1, 2, ""), (2, 3, ""), (9, 10, "antiparallel")} <= contacts


def test_a_region_is_cut_from_its_chains(tmp_path, structures):
    labels = write(tmp_path, "dir.cla", "d2hhb.1\t2hhb\tA:3-20,B:140-146\ta.1.1.2\t1\tcl=1\n")
    whole = {each.name: each.chain.sequence for each in read(structures / "2HHB.pdb.gz")}
    found = {each.name: each.chain for each in read(structures / "2HHB.pdb.gz", labels)}
    assert [*found] == ["2HHB:C", "2HHB:D", "d2hhb.1"]
    assert found["d2hhb.1"].sequence == whole["2HHB:A"][2:20] + whole["2HHB:B"][139:]
    assert found["d2hhb.1"].alpha_carbons.shape == (25, 3)


@pytest.mark.parametrize("name", ["1A8O.pdb", "2HHB.pdb", "1A8O.cif", "2BEG.dssp"])
@pytest.mark.parametrize("share", [0.02, 0.3, 0.7])
def test_a_cut_file_is_never_taken_for_whole(tmp_path, structures, name, share):
    packed, text = (structures / f"{name}.gz").read_bytes(), unzipped(structures / f"{name}.gz")
    (tmp_path / f"{name}.gz").write_bytes(packed[: int(share * len(packed))])
    assert refusal(read, tmp_path / f"{name}.gz").code == "unreadable-file"
    start = text[: int(share * len(text))]
    for cut in (start, start.rpartition("\n")[0] + "\n"):
        assert refusal(read, write(tmp_path, name, cut)).code in ("truncated-file", "bad-structure")
