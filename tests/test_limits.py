"""Input at and past the stated limits, and what is left on disk when writing fails."""

import gzip
import resource
import tempfile

import pytest
from helpers import colour_task

import ilpbridge
from ilpbridge import files, limits
from ilpbridge.files import Scratch, read_text, write_atomically, write_new


def refusal(call, *args):
    with pytest.raises(ilpbridge.IlpError) as raised:
        call(*args)
    return raised.value.diagnostic


def nested(depth):
    return "s(" * depth + "0" + ")" * depth


def test_terms_at_the_limits_are_learned_from(tmp_path):
    text = f":- modeb(1, code(+thing, #code)).\ncode(b0, {list(range(100_000))}).\n"
    text += "".join(f"code(r{n}, {nested(4999)}).\n" for n in range(6))
    task = colour_task(tmp_path, text + "% words. " * 1_200_000)
    (task / "t.f").write_text("".join(f"t(r{n}).\n" for n in range(6)))
    assert ilpbridge.learn(task).clauses == [f"t(Thing) :- code(Thing, {nested(4999)})."]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (lambda: f"p(0).\np(1).\np({nested(5000)}).", "term-too-deep", 5),
        (lambda: f"p(0{'+1' * 100_000}).", "term-too-deep", 3),
        (lambda: f"p({nested(100_000)}).", "term-too-deep", 3),
        (lambda: "p([" + "1.5,\n" * 2_100_000 + "1]).", "clause-too-long", 0),
    ],
)
def test_a_term_past_a_limit_is_refused(tmp_path, text, code, line):
    fault = refusal(ilpbridge.load, colour_task(tmp_path, text()))
    assert (fault.code, fault.place.line) == (code, line)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_limit_on_a_line_is_exact(tmp_path, monkeypatch, end):
    monkeypatch.setattr(limits, "MAX_LINE", 200_000)
    path, line = tmp_path / "t.csv", "x" * 200_000
    path.write_bytes(f"a{end}{line}{end}{line}".encode())
    assert read_text(path, "table", "") == f"a\n{line}\n{line}"
    path.write_bytes(f"a{end}{line}x{end}b".encode())
    assert refusal(read_text, path, "table", "").code == "line-too-long"


def test_a_gzip_bomb_is_refused_before_any_of_it_is_parsed(tmp_path, monkeypatch):
    path, text = tmp_path / "t.csv.gz", "0,0\n" * 1_000_000
    path.write_bytes(gzip.compress(text.encode()))
    assert read_text(path, "table", "") == text
    monkeypatch.setattr(limits, "ANY_EXPANSION", 3_000_000)
    with pytest.raises(ilpbridge.IlpError, match="unpacks"), files.open_text(path, "", "") as file:
        file.readline()


def test_files_are_written_together_or_not_at_all(tmp_path):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        fault = refusal(write_new, tmp_path, {"small": "a", "large": "a" * 2000})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (fault.place.path.name, list(tmp_path.iterdir())) == ("large", [])


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "theory.pl").touch(0o600)
    write_atomically(tmp_path / "theory.pl", "a.")
    assert (tmp_path / "theory.pl").stat().st_mode & 0o777 == 0o600


def test_only_abandoned_scratch_folders_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with Scratch() as left:
        pass
    left.mkdir(parents=True)
    (own := tmp_path / "ilpbridge-results" / "files").mkdir(parents=True)
    with Scratch() as in_use:
        files._sweep.cache_clear()
        Scratch().close()
        assert {*tmp_path.iterdir()} == {own.parent, in_use.parent}
