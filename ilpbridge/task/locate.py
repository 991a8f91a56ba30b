"""From a folder, a stem or any one file to a task's main file and its dialect.

The patterns here only recognise files. SWI-Prolog reads them.
"""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.limits import MAX_LINE

_PROGRAMS = (".b", ".pl", ".prolog")
_SCRIPTS, _LARGEST_SCRIPT = (".pl", ".prolog", ".yap"), 1 << 20
_ACE = (".s", ".kb", ".bg")
_COMMENT = re.compile(r"%.*|/\*(?s:.*?)\*/")
_FULL_STOP = re.compile(r"\.[\s%]")
_HEAD_MODE = re.compile(r"mode(?:h?\([^,()]*,|h\()\s*\(?\s*(\w*)")
_LOADS = re.compile(r":-\s*(?:\[|(?:(?:re)?consult|ensure_loaded|include)\()([^\])]*)")
_READ_ALL = re.compile(r"""\bread_all\(\s*['"]?([^'"(),]+)""")
_QUESTION = re.compile(r"[\w)\]]\s*\?[ \t]*$", re.MULTILINE)
_WHAT_A_TASK_IS = (
    "give an Aleph task (`NAME.b`, `NAME.f`, `NAME.n`), a Popper task (`bias.pl`, `bk.pl`,"
    " `exs.pl`), an ACE task (`NAME.s`, `NAME.kb`), a Prolog file with `modeh`, or a CSV or"
    " ARFF file"
)


@dataclass(frozen=True, slots=True)
class Location:
    """It `is_made` if we wrote its folder, so that no message points the user to it.

    In a copy on another machine, absolute paths start from the `root`.
    """

    main: Path
    dialect: str
    is_made: bool = False
    root: Path = Path("/")

    def named(self, name: str) -> Path:
        """The file that the task means by this name."""
        return self.root / name.lstrip("/") if name.startswith("/") else self.main.parent / name

    def file(self, name: str) -> Path:
        """A Popper task's by its name, and an ACE task's by its suffix."""
        if self.dialect == "ace":
            return _ace_file(self.main, name)
        return _popper_file(self.main.parent, name)


def _popper_file(folder: Path, name: str) -> Path:
    found = next((each for each in sorted(folder.iterdir()) if each.name.lower() == name), None)
    if found is None:
        fix = "a Popper task is a folder with `bias.pl`, `bk.pl` and `exs.pl`"
        raise InputError("missing-file", f"there is no `{name}`", fix, Place(folder))
    return found


def _ace_file(path: Path, suffix: str) -> Path:
    if (found := sibling(path, suffix)) is None:
        fix = "an ACE task is `NAME.s` and `NAME.kb`, and may have `NAME.bg`"
        problem = f"there is no `{path.with_suffix(suffix).name}`"
        raise InputError("missing-file", problem, fix, Place(path.parent))
    return found


def sibling(path: Path, suffix: str) -> Path | None:
    """The file with the same stem and this suffix, in either letter case."""
    candidates = (path.with_suffix(suffix), path.with_suffix(suffix.upper()))
    return next((candidate for candidate in candidates if candidate.is_file()), None)


class _Program:
    def __init__(self, path: Path, folder: dict[Path, "_Program"]) -> None:
        self.path = path
        self._folder = folder

    @cached_property
    def text(self) -> str:
        # Only ASCII matters here, and without its NULs UTF-16 reads like any other encoding.
        pieces = []
        with self.path.open(encoding="latin-1") as file:
            while piece := file.read(MAX_LINE):
                pieces.append(piece.replace("\0", ""))
                if not _FULL_STOP.search(pieces[-1]):
                    break  # Prolog will refuse so long a clause
        return _COMMENT.sub("", "".join(pieces))

    @cached_property
    def closure(self) -> list["_Program"]:
        """This program and those that it loads, however indirectly."""
        found = [self]
        for program in found:
            for names in _LOADS.findall(program.text):
                for name in names.split(","):
                    stem = program.path.parent / name.strip(" \t\n'\"[")
                    for path in (Path(f"{stem}.pl"), stem):
                        if path.is_file():
                            loaded = self._folder.setdefault(path, _Program(path, self._folder))
                            found += [loaded] * (loaded not in found)
                            break
        return found

    @cached_property
    def targets(self) -> list[str]:
        return [name for program in self.closure for name in _HEAD_MODE.findall(program.text)]

    @cached_property
    def dialect(self) -> str:
        texts = [program.text for program in self.closure]
        if sibling(self.path, ".f") or any("begin_in_pos" in text for text in texts):
            return "aleph"
        if any(_QUESTION.search(text) for text in texts):
            return "progol"
        return "aleph" if any("train_pos" in text for text in texts) else "progol"

    @property
    def has_examples(self) -> bool:
        fact = re.compile(rf"^[ \t]*(?:{'|'.join(self.targets)})\(", re.MULTILINE)
        return self.dialect == "aleph" or any(fact.search(each.text) for each in self.closure)


def _is_driver(path: Path) -> bool:
    """Whether this is a script that has Aleph read a task."""
    if path.suffix.lower() not in _SCRIPTS or path.stat().st_size > _LARGEST_SCRIPT:
        return False
    stems = _READ_ALL.findall(_Program(path, {}).text)
    return any((path.parent / f"{stem.strip()}.b").is_file() for stem in stems)


def locate(given: Path) -> Location:
    try:
        return _locate(given)
    except OSError as error:
        place = Place(Path(error.filename or given))
        raise InputError("unreadable-file", str(error.strerror).lower(), "", place) from None


def _locate(given: Path) -> Location:
    path = Path(os.path.abspath(given))
    if not path.exists():
        stems = (Path(f"{path}{suffix}") for suffix in (".b", ".B", ".pl", ".f", ".s", ".S"))
        path = next((stem for stem in stems if stem.is_file()), path)
    if not path.exists():
        raise InputError("no-task", f"there is no file or folder `{given}`", _WHAT_A_TASK_IS)
    if path.is_file() and path.suffix.lower() in _ACE:
        return Location(_ace_file(path, ".s"), "ace")
    if path.is_file() and _is_driver(path):
        return Location(path, "aleph")
    if path.is_file() and (background := sibling(path, ".b")):
        return Location(background, "aleph")

    folder = path if path.is_dir() else path.parent
    files = sorted(each for each in folder.iterdir() if each.suffix.lower() in _PROGRAMS)
    files = [each for each in files if each.is_file() and not each.name.startswith(".")]
    names = {each.name.lower() for each in files} & {"bias.pl", "bk.pl", "exs.pl"}
    is_named = path.name.lower() in names or path.is_dir()
    if is_named and ("bias.pl" in names or len(names) > 1):
        bias = _Program(_popper_file(folder, "bias.pl"), {})
        if not bias.targets:
            return Location(_popper_file(folder, "bk.pl"), "popper")
    classic = [each for each in files if each.suffix.lower() == ".b"]
    if path.is_dir() and len(classic) == 1:
        return Location(classic[0], "aleph")

    programs: dict[Path, _Program] = {}
    for each in files:
        programs[each] = _Program(each, programs)
    candidates = [programs[each] for each in files]
    if path.is_file():
        named = sibling(path, ".pl") if path.suffix.lower() in (".f", ".n") else path
        if named is not None:
            own = programs.setdefault(named, _Program(named, programs))
            if own.targets and own.has_examples:
                return Location(named, own.dialect)
            candidates = [each for each in (own, *candidates) if own in each.closure]
    tasks = {each for each in candidates if each.targets}
    roots = sorted(each.path for each in tasks - {x for each in tasks for x in each.closure[1:]})
    if not roots:  # facts with examples beside them, whose modes will be inferred
        roots = [each.path for each in candidates if sibling(each.path, ".f")]
    if not roots and path.is_dir():
        ace = sorted(each for each in path.iterdir() if each.suffix.lower() in _ACE)
        roots = [each for each in ace if each.suffix.lower() == ".s"] or ace[:1]
        if len(roots) == 1:
            return _locate(roots[0])
    if not roots:
        raise InputError("no-task", f"found no task in `{given}`", _WHAT_A_TASK_IS)
    if len(roots) > 1:
        listed = ", ".join(f"`{root.name}`" for root in roots)
        raise InputError("several-tasks", f"`{given}` fits several tasks", f"name one of {listed}")
    main = roots[0]
    return Location(main, "aleph" if main in classic else programs[main].dialect)
