"""One table, saved in the ways that people save it."""

import gzip
import io
import unicodedata

import pandas as pd
import pytest

from ilpbridge.diagnostics import InputError
from ilpbridge.task.tables.convert import write_task
from ilpbridge.task.tables.options import TableOptions, is_tables

CLEAN = """\
id,région,mass,ill
007,Zürich,1200.5,yes
1E5,São Paulo,0.25,no
s3,Zürich,,yes
s4,,17.0,no
s5,São Paulo,-3.5,no
"""
FACTS = [
    "region('007', 'zürich').",
    "region('1E5', 'são paulo').",
    "region(s3, 'zürich').",
    "region(s5, 'são paulo').",
    "mass('007', 1200.5).",
    "mass('1E5', 0.25).",
    "mass(s4, 17.0).",
    "mass(s5, -3.5).",
]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "grouped digits": GERMAN.replace("1200", "1.200"),
    "quoted grouped digits": CLEAN.replace("1200.5", '"1,200.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "Excel's hint": "sep=;\n" + GERMAN,
    "title": "Cohort, spring\n\n" + CLEAN,
    "padded title": "Cohort, spring;;;\n;;;\n" + GERMAN,
    "fenced": f"```csv\n{CLEAN}```\n",
    "note below": CLEAN + "\nExported on Monday\n",
    "empty rows": CLEAN.replace("\ns", "\n,,,\n\ns"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "header repeated": CLEAN.replace("s4,", "id,région,mass,ill\ns4,"),
    "missing markers": CLEAN.replace("h,,", "h,n.d.,").replace("4,,", "4,NA,"),
    "stray spaces": CLEAN.replace(",", " ,\u00a0 "),
    "header case": CLEAN.replace("id,région,mass,ill", "ID,RÉGION,Mass,Ill"),
    "value case": CLEAN.replace("Zürich,,yes", "ZÜRICH,,YES").replace("São", "são", 1),
    "other words for yes": CLEAN.replace(",,yes", ",,TRUE").replace("17.0,no", "17.0,N"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "units": CLEAN.replace("007,", ",,(mg),\n007,"),
    "totals": CLEAN + "Total,,1214.25,2\n",
    "totals after a gap": GERMAN + "\n;SUM:;1.214,25;\nAverage;;303,6;\n",
    "totals without a name": CLEAN + ",,1214.25,\n",
    "subtotals": CLEAN.replace("s4,", ",Zürich Total,1200.75,\ns4,") + "Grand Total,,1214.25,\n",
    "minus sign": CLEAN.replace("-", "−"),
}


def convert(folder, content, name="t.csv", **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return write_task(path, TableOptions("ill", **options), folder / "out", lambda _: None)


def facts_of(converted):
    lines = converted.main.with_name("facts.pl").read_text("utf-8").splitlines()
    return [line for line in lines if line[:1].isalpha()]


def assert_clean(converted):
    assert facts_of(converted) == FACTS
    assert converted.keys == ["007", "1E5", "s3", "s4", "s5"]
    assert converted.main.with_suffix(".f").read_text() == "ill('007').\nill(s3).\n"
    assert converted.main.with_suffix(".n").read_text() == "ill('1E5').\nill(s4).\nill(s5).\n"
    assert ":- modeb(1, +mass >= #mass)." in converted.main.read_text("utf-8")


@pytest.mark.parametrize("name", SAME)
def test_a_file_saved_another_way_gives_the_same_task(tmp_path, name):
    assert_clean(convert(tmp_path, SAME[name]))


def test_a_gzipped_file_and_a_dataframe_give_the_same_task(tmp_path):
    assert_clean(convert(tmp_path, gzip.compress(CLEAN.encode()), "t.csv.gz"))
    frame = pd.read_csv(tmp_path / "t.csv.gz", dtype={"id": str}, index_col="id")
    assert_clean(write_task(frame, TableOptions("ill"), tmp_path / "frame", print))


@pytest.mark.parametrize(
    ("content", "code", "line", "cause"),
    [
        (CLEAN.encode("cp1252"), "encoding", 0, "not UTF-8"),
        (CLEAN.encode("utf-16"), "encoding", 0, "not UTF-8"),
        ("", "bad-table", 0, "empty"),
        ("id,mass,ill\n", "bad-table", 0, "no rows"),
        (CLEAN.replace("17.0", "17,0"), "bad-table", 5, "5 cells"),
        (CLEAN + "x,y,1,no\n" * 300 + "z,y,1,5,no\n", "bad-table", 307, "5 cells"),
        (CLEAN.replace("s3,", 's3,"'), "bad-table", 4, "not closed"),
        (CLEAN.replace("s3,", 's3,"').replace("s5,", 's5,"'), "bad-table", 4, "not closed"),
        (CLEAN.replace("mass", "région"), "bad-table", 1, "columns 2 and 3"),
        (GERMAN.replace("17,0", "17.5"), "ambiguous-number", 5, "`17.5`"),
        (
            'Title\nid;mass;ill\n"a\nb";12;no\n\nc;1,234;yes\n',
            "ambiguous-number",
            6,
            "1234 or 1.234",
        ),
        ("id,seen,ill\na,1/1/2024,no\nb,1/2/2024,yes\n", "ambiguous-date", 3, "day or its month"),
        (
            "id,seen,ill\na,13/1/2024,no\nb,1/13/2024,yes\n",
            "ambiguous-date",
            3,
            "month first, unlike",
        ),
        ("id,seen,ill\na,13/1/24,no\nb,13/1/50,yes\n", "ambiguous-date", 3, "1950 or 2050"),
        (CLEAN.replace("ill", "ills"), "no-column", 0, "did you mean `ills`"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line_and_cause(tmp_path, content, code, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        convert(tmp_path, content)
    found = raised.value.diagnostic
    assert (found.code, found.place.path.name, found.place.line) == (code, "t.csv", line)
    assert found.help


@pytest.mark.parametrize(("mark", "fact"), [(".", "mass(a, 1234)."), (",", "mass(a, 1.234).")])
def test_the_user_settles_an_ambiguous_number(tmp_path, mark, fact):
    assert fact in facts_of(convert(tmp_path, "id;mass;ill\na;1,234;yes\nb;7;no\n", decimal=mark))


def test_another_column_settles_an_ambiguous_number(tmp_path):
    text = "id;mass;ph;ill\na;1,234;7,4;yes\nb;7;6;no\n"
    assert "mass(a, 1.234)." in facts_of(convert(tmp_path, text))


def test_codes_names_and_genotypes_stay_as_written(tmp_path):
    text = "id,site,well,gene,genotype,ill\n1,007,1E5,BRCA1,Aa,yes\n2,12,2E3,mRNA,AA,no\n"
    found = facts_of(convert(tmp_path, text + "3,12,2E3,BRCA1,aa,no\n"))
    assert {"site(1, '007').", "well(1, '1E5').", "gene(1, 'BRCA1').", "gene(2, mRNA)."} <= {*found}
    assert found[-3:] == ["genotype(1, 'Aa').", "genotype(2, 'AA').", "genotype(3, aa)."]


def test_text_among_numbers_is_kept_and_named(tmp_path):
    (tmp_path / "t.csv").write_text("id,dose,ill\na,1.5,yes\nb,2,no\nc,<0.1,no\nd,4,yes\n")
    notices = []
    converted = write_task(tmp_path / "t.csv", TableOptions("ill"), tmp_path / "o", notices.append)
    assert facts_of(converted)[-2:] == ["dose(d, 4.0).", "dose_text(c, '<0.1')."]
    assert [(each.code, each.place.line) for each in notices] == [("mixed-column", 4)]


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-29", "1999-01-03"),
        ("2024/2/29 23:59:01", "1999-01-03T08:00Z"),
        ("29/02/2024", "03/01/1999"),
        ("2/29/24 1:05 PM", "1/3/99"),
        ("29.02.2024", "3.1.1999"),
        ("29-Feb-24", "3 January 1999"),
        ('"Feb 29, 2024"', "jan 3 1999"),
    ],
)
def test_dates_are_numbers_that_keep_their_order(tmp_path, dates):
    converted = convert(tmp_path, "id,seen,ill\na,{},yes\nb,{},no\nc,unknown,no\n".format(*dates))
    assert facts_of(converted) == ["seen(a, 20240229).", "seen(b, 19990103)."]


def test_rows_that_only_look_like_totals_or_dates_stay(tmp_path):
    text = "kind,version,n,ill\npartial,1.2.10,3,1\npartial,1.2.11,4,0\ntotal,1.3.10,7,1\n"
    assert "version(row3, '1.3.10')." in facts_of(convert(tmp_path, text))
    text = "kind,n,ill\npartial,3,1\npartial,4,0\ntotal,5,1\ntotal,6,\npartial,1,0\n"
    assert len(convert(tmp_path, text).keys) == 5
    text = "id,rating,ill\n1,good,yes\n2,poor,no\n3,good,no\n4,average,\n"
    assert convert(tmp_path, text).keys == ["1", "2", "3", "4"]


def test_a_workbook_is_read_as_its_sheets_would_be(tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN), dtype={"id": str})
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    (tmp_path / "out.csv").write_text("example,predicted,actual\n007,yes,yes\n")
    assert_clean(write_task(tmp_path, TableOptions("ill"), tmp_path / "one", print))
    visits = pd.DataFrame({"people_id": ["007", "s3", "s9"], "day": pd.Timestamp("2024-02-01")})
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, sheet in (("People", frame), ("Visits", visits), ("Sheet3", pd.DataFrame())):
            sheet.to_excel(book, sheet_name=name, index=False)
    notices = []
    converted = write_task(tmp_path / "t.xlsx", TableOptions("ill"), tmp_path / "o", notices.append)
    assert {*FACTS, "day('007', 20240201)."} < set(facts_of(converted))
    assert converted.sources == [tmp_path / "t.xlsx"]
    assert [str(each.place) for each in notices] == [f"{tmp_path}/t.xlsx[Visits]:4"]
    with pytest.raises(InputError, match="cannot read this workbook"):
        convert(tmp_path, CLEAN, "t.xlsx")


def test_a_folder_is_tables_unless_it_holds_a_task(tmp_path):
    assert not is_tables(tmp_path)
    (tmp_path / "t.csv").write_text(CLEAN, "utf-8")
    (tmp_path / "rules.pl").write_text(":- modeb(1, big(+row)).\n")
    assert is_tables(tmp_path) and is_tables(tmp_path / "t.csv")
    (tmp_path / "t.b").write_text(":- modeh(1, ill(+row)).\n")
    assert not is_tables(tmp_path)
