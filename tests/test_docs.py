"""The manual's commands run, in order, and print what the tutorial shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from helpers import COMMAND, ROOT

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [page for page in sorted((ROOT / "docs").glob("*.md")) if page.stem != "benchmarks"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_commands_run(tmp_path, page):
    if page.stem != "tutorial":
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    prelude = f'ilpbridge() {{ {shlex.join(COMMAND)} "$@"; }}\n'
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "COLUMNS": "100"}
    output = ""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        command = {"sh": ["bash", "-ec", prelude + text], "python": [sys.executable, "-c", text]}
        if language in command:
            done = subprocess.run(
                command[language],
                cwd=tmp_path,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, f"{text}\n{done.stderr}"
            output = done.stdout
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
