import gzip

import pytest

from ilpbridge.bio.columns import read_columns
from ilpbridge.diagnostics import InputError


@pytest.mark.parametrize(
    "text",
    [
        "A\tB\nC\tD\tE\n",
        "\ufeffA,B,,\r\n,,,\r\nC, D ,E,\r\n",
        "# made by hand, in 2020\nA  B \n C D E\n",
        'sep=;\n"A";"B"\nC;D;E',
    ],
)
def test_any_separator_gives_the_same_cells(tmp_path, text):
    path = tmp_path / "pairs.txt.gz"
    path.write_bytes(gzip.compress(text.encode()))
    assert read_columns(path, "list").to_numpy().tolist() == [["A", "B", ""], ["C", "D", "E"]]


def test_rows_know_their_lines(tmp_path):
    (path := tmp_path / "names.txt").write_text("! comment\nA\n\nB\n")
    assert read_columns(path, "list")[0].to_dict() == {2: "A", 4: "B"}


def test_an_empty_file_is_refused(tmp_path):
    (path := tmp_path / "names.txt").write_text("# nothing\n\n")
    with pytest.raises(InputError, match="this list is empty"):
        read_columns(path, "list")
