"""The manual's commands run, in order, and print what the tutorial shows."""

import os
import re
import shlex
import subprocess

import pytest
from helpers import COMMAND, ROOT, cli

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_NO_SHELL = re.compile(r"^((?:ilpbridge|cd) [^<>|*$\n]*)\n", re.MULTILINE)
PAGES = [page for page in sorted((ROOT / "docs").glob("*.md")) if page.stem != "benchmarks"]


def run_script(text):
    """Returns what it prints. Plain commands run in this process, which saves their imports."""
    prelude, output = f'ilpbridge() {{ {shlex.join(COMMAND)} "$@"; }}\n', ""
    for number, part in enumerate(NEEDS_NO_SHELL.split(text.replace("\\\n", ""))):
        if number % 2 == 0:
            done = subprocess.run(
                ["bash", "-ec", prelude + part], input="", capture_output=True, encoding="utf-8"
            )
        elif (words := shlex.split(part, comments=True))[0] == "cd":
            os.chdir(words[1])
            continue
        else:
            done = cli(*words[1:])
        assert done.returncode == 0, f"{part}\n{done.stderr}"
        output += done.stdout
    return output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_commands_run(tmp_path, monkeypatch, page):
    if page.stem != "tutorial":
        assert cli("demo", "--copy", tmp_path / "examples").returncode == 0
    output = ""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        monkeypatch.chdir(tmp_path)
        if language == "sh":
            output = run_script(text)
        elif language == "python":
            exec(text, {})
        elif (language, page.stem) == ("text", "tutorial"):
            assert text in output


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        target = (page.parent / name if name else page).read_text(encoding="utf-8")
        titles = re.findall(r"^#+ (.*)", target.lower(), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
        assert not anchor or anchor in anchors, f"{name}#{anchor}"
