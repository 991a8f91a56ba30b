"""ARFF files, as Weka and Clus write them."""

import gzip

import numpy as np
import pytest
from helpers import codes

import ilpbridge
from ilpbridge.diagnostics import InputError
from ilpbridge.task.editable import write_editable
from ilpbridge.task.tables.arff import read_arff
from ilpbridge.task.tables.options import TableOptions

HEADER = """% A comment
@RELATION 'two words'
@Attribute 'leaf size'\tREAL % in cm
@attribute colour{ NA , 'dark, red',"it's", A, a}
@attribute seen date "yyyy-MM-dd"
@attribute class {no,yes}

@DATA
"""
DAG = "root/top,top/left,top/right,left/both,right/both,top/unused"


def columns(text, path):
    table = read_arff(text, path / "t.arff")
    return [cells.spread(cells.values).tolist() for cells in table.columns.values()]


def clus(path, classes, low, high, rows=range(30)):
    lines = [f"{n if n % 7 else '?'},{high if n >= 15 and n % 7 else low}\n" for n in rows]
    text = f"@relation r\n@attribute x numeric\n@attribute y hierarchical {classes}\n@data\n"
    path.write_bytes(gzip.compress("".join([text, *lines]).encode()))
    return path


def test_dense_and_sparse_rows(tmp_path):
    rows = [
        "1.50, 'dark, red', 2020-01-02, yes",
        "1E3 'it\\'s' ? no % separated by spaces",
        ",a,?,?,",
        "{}",
        "{0 -2, 1 A, 3 yes}",
    ]
    assert columns(HEADER + "\n".join(rows), tmp_path) == [
        ["1.5", "1000", None, "0", "-2"],
        ["dark, red", "it's", "a", "NA", "A"],
        ["2020-01-02", None, None, None, None],
        ["yes", "no", None, "no", "yes"],
    ]


def test_a_random_table_is_the_same_dense_and_sparse(tmp_path):
    cells = np.random.default_rng(0).choice(["0", "0", "?", "1.25", "-3"], (40, 6))
    header = "".join(f"@attribute a{n % 4} numeric\n" for n in range(6)) + "@data\n"
    dense = [",".join(row) for row in cells]
    sparse = [f"{{{', '.join(f'{n} {x}' for n, x in enumerate(r) if x != '0')}}}" for r in cells]
    expected = np.where(cells == "?", None, cells).T.tolist()
    for rows in (dense, sparse):
        assert columns(header + "\n".join(rows), tmp_path) == expected


@pytest.mark.parametrize(
    ("text", "problem", "line"),
    [
        (HEADER + "1,a,?,no\n1,a,no", "3 values, for 4", 10),
        (HEADER + "big,a,?,no", "`big` is not a number", 9),
        (HEADER + "1,blue,?,no", "does not declare `blue`", 9),
        (HEADER + "{4 1}", "sparse row", 9),
        (HEADER + "1,a,?,no,{2}", "has a weight", 9),
        (HEADER.replace("REAL", "relational"), "`relational` is not a type", 3),
        (HEADER.replace("@DATA", ""), "no `@data`", 0),
        ("a,b\n1,2", "declares no attribute", 1),
    ],
)
def test_faults_are_placed(tmp_path, text, problem, line):
    with pytest.raises(InputError, match=problem) as raised:
        columns(text, tmp_path)
    assert raised.value.diagnostic.place.line == line


def test_the_declared_type_says_what_is_learned(tmp_path):
    path = tmp_path / "t.ARFF"
    rows = "".join(f"{'aA'[n % 2]},{1 + n % 2}\n" for n in range(12))
    header = "\ufeff@attribute x {a,A}\r\n@attribute y %s\r\n@data\r\n"
    path.write_text(header % "integer" + rows)
    result = ilpbridge.learn(path)
    assert result.train.measures["r2"] == 1 and "default-target" in codes(result)
    path.write_text(header % "{1,2,3}" + rows)
    result = ilpbridge.learn(path, method="tree")
    assert (result.train.classes, result.train.accuracy) == (("1", "2", "3"), 1)


@pytest.mark.parametrize(
    ("classes", "low", "high", "parents"),
    [
        ("1,1/2,1/3,4", "1/3", "1/2@4", {"1": [], "4": [], "1/2": ["1"], "1/3": ["1"]}),
        (DAG, "left", "both", {"top": [], "left": ["top"], "right": ["top"]}),
    ],
)
def test_trees_and_dags_of_classes(tmp_path, classes, low, high, parents):
    parents = parents | ({"both": ["left", "right"]} if classes == DAG else {})
    train = clus(tmp_path / "a.arff.gz", classes, low, high)
    test = clus(tmp_path / "b.arff.gz", classes, low, high, (3, 21, 25))
    result = ilpbridge.learn(train, test=test)
    assert result.about["hierarchy"] == parents
    assert (result.test.total, result.test.measures["auprc"]) == (3, 1)
    write_editable(tmp_path / "own", train, TableOptions(), {}, print)
    assert ilpbridge.learn(tmp_path / "own").about["hierarchy"] == parents
