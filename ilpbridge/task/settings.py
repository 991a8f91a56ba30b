"""A task's settings, under Aleph's names, with their defaults and ranges."""

import contextlib
import difflib
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.logic.terms import Compound, String, Term

UNLIMITED = 1_000_000_000
MAX_CLAUSE_LENGTH = 63
MAX_DEPTH = 200
SCORES = (
    "coverage",
    "compression",
    "accuracy",
    "laplace",
    "mestimate",
    "auto_m",
    "wracc",
    "entropy",
    "gini",
    "pbayes",
    "posonly",
    "user",
)
SEARCHES = ("bf", "heuristic", "df")
_AGGREGATES = ("count", "min", "max", "mean")


class Assignment(NamedTuple):
    """A setting as given. It has no place if it came from the command line."""

    name: str
    value: Any
    place: Place | None = None


def _setting(default: Any, expected: str, convert: Callable[[Any], Any]) -> Any:
    """`convert` raises ValueError on a value that is not what is `expected`."""
    return field(default=default, metadata={"expected": expected, "convert": convert})


def _number(default: float | None, least: float, most: float = math.inf) -> Any:
    def convert(value: Any) -> float:
        if not least <= float(value) <= most:
            raise ValueError
        return float(value)

    span = f"from {least:g} to {most:g}" if most < math.inf else f"of at least {least:g}"
    return _setting(default, f"a number {span}", convert)


def _count(default: int, least: int, most: int = UNLIMITED) -> Any:
    def convert(value: Any) -> int:
        number = min(float(value), UNLIMITED)
        if not least <= number <= most or number != int(number):
            raise ValueError
        return int(number)

    span = f"from {least} to {most}" if most < UNLIMITED else f"of at least {least}, or `inf`"
    return _setting(default, f"a whole number {span}", convert)


def _choice(default: str, choices: tuple[str, ...]) -> Any:
    expected = "one of " + ", ".join(f"`{choice}`" for choice in choices)
    return _setting(default, expected, lambda value: choices[choices.index(str(value).lower())])


def _name(value: Any) -> str:
    return value.text if isinstance(value, String) else str(value)


def _files() -> Any:
    def convert(value: Any) -> tuple[str, ...]:
        return tuple(map(_name, value if isinstance(value, list) else [value]))

    return _setting((), "a file name or a list of them", convert)


def _terms(value: Any) -> tuple[Term, ...]:
    if not isinstance(value, list | tuple):
        raise ValueError
    return tuple(value)


def _aggregates(value: Any) -> tuple[str, ...]:
    written = value if isinstance(value, list | tuple) else re.findall(r"[^][,\s]+", str(value))
    return tuple(_AGGREGATES[_AGGREGATES.index(name)] for name in written)


@dataclass(frozen=True, slots=True)
class Settings:
    """`docs/settings.md` gives each one's meaning."""

    i: int = _count(2, 0)
    clauselength: int = _count(4, 1, MAX_CLAUSE_LENGTH)
    max_vars: int = _count(6, 1, 1000)
    max_clauses: int = _count(UNLIMITED, 1)
    tabling: str = _choice("auto", ("auto", "true", "false"))
    noise: int = _count(0, 0)
    minpos: int = _count(1, 0)
    minacc: float = _number(0.0, 0, 1)
    depth: int = _count(10, 1)
    inferences: int = _count(10_000_000, 1000)
    fp_cost: float = _number(1.0, 0.01, 1000)
    fn_cost: float = _number(1.0, 0.01, 1000)
    effort: float = _number(1.0, 0.001, 1e6)
    nodes: int = _count(5000, 1)
    search: str = _choice("bf", SEARCHES)
    evalfn: str = _choice("coverage", SCORES)
    m: float | None = _number(None, 0)
    minscore: float = _number(-math.inf, -math.inf)
    refine: str = _choice("false", ("false", "auto", "user"))
    minfreq: float = _number(0.1, 1e-9, 1)
    minconf: float = _number(0.9, 0, 1)
    gsamplesize: int = _count(100, 1, 1_000_000)
    levels: int = _count(0, 0, 1000)
    ensemble: str = _choice("auto", ("auto", "forest", "boost"))
    trees: int = _count(200, 0, 10_000)
    widen: str = _choice("false", ("true", "false"))
    dependent: int = _count(0, 0, 1000)
    classes: tuple[Term, ...] = _setting((), "a list, as in `[low, high]`", _terms)
    tree_type: str = _choice("auto", ("auto", "classification", "regression", "hierarchy"))
    hierarchy: str = _setting("", "a predicate's or a file's name", _name)
    heuristic: str = _choice("gain", ("gain", "gainratio"))
    minimal_cases: int = _count(2, 1)
    max_depth: int = _count(MAX_DEPTH, 0, MAX_DEPTH)
    pruning: str = _choice("c45", ("c45", "none"))
    confidence_level: float = _number(0.25, 0.0001, 0.5)
    ftest: float = _number(0.05, 0, 1)
    smoothing: str = _choice("false", ("true", "false"))
    shrinkage: float = _number(0.0, 0, 1e9)
    example_type: str = _setting("", "the name of a type", _name)
    lookahead: int = _count(2, 0, 3)
    aggregates: tuple[str, ...] = _setting(
        (), f"a list from `[{', '.join(_AGGREGATES)}]`", _aggregates
    )
    max_lookahead: int = _count(1, 0, 10)
    exhaustive_lookahead: int = _count(0, 0, 10)
    discretize: str = _choice("entropy", ("entropy", "equal_freq"))
    bounds: int = _count(5, 1, 1000)
    closed_world: int = _count(0, 0)
    infer_modes: tuple[str, ...] = _files()
    train_pos: tuple[str, ...] = _files()
    train_neg: tuple[str, ...] = _files()
    test_pos: tuple[str, ...] = _files()
    test_neg: tuple[str, ...] = _files()
    given: dict[str, Place | None] = field(default_factory=dict, compare=False)


_RULES = {each.name: each.metadata for each in fields(Settings) if each.metadata}
_DEFAULTS = {
    "aleph": Settings(),
    "progol": Settings(
        i=3, clauselength=5, depth=30, nodes=200, search="heuristic", evalfn="compression"
    ),
    "popper": Settings(i=3, clauselength=11, lookahead=1, depth=UNLIMITED, evalfn="compression"),
    "ace": Settings(
        i=3, heuristic="gainratio", lookahead=0, minfreq=0.01, minconf=0.01, depth=UNLIMITED
    ),
}
# These steer ACE's own engine and output, and change nothing that it learns.
_ACE_ENGINE = re.compile(
    "use_packs?|use_package|talking|resume|execute|output_options|report_timings|granularity"
    "|write_predictions|outerloop|huge|query_batch_size|tilde_rst_optimization|warmr_version"
)
# As do these for Aleph.
_ALEPH_ENGINE = re.compile(
    "verbos(e|ity)|print|portray_.*|record(file)?|rulefile|good(file)?|threads"
    "|caching|cache_clauselength|lazy_on_(cost|contradiction)|optimise_clauses"
)
# Peers have more choices for these. A task that makes one still loads, with the default.
_HAVE_OTHER_VALUES = ("search", "heuristic", "pruning")
_TREE_TYPES = {"classify": "classification", "class_probability": "classification"}


def resolve(
    assignments: Iterable[Assignment], dialect: str, notify: Callable[[Diagnostic], None]
) -> Settings:
    """Apply the assignments in order to the dialect's defaults, naming those not used."""
    defaults = _DEFAULTS[dialect]
    settings = replace(defaults, given={})
    for written in assignments:
        for name, value, place in _in_aleph_terms(written, dialect):
            if name not in _RULES:
                notify(_unused(name, place))
                continue
            try:
                new = (
                    getattr(defaults, name)
                    if value == "default"
                    else _RULES[name]["convert"](value)
                )
            except (ValueError, TypeError):
                problem = f"`{written.name}` cannot be `{written.value}`"
                fix = f"`{name}` is {_RULES[name]['expected']}"
                if place is None or name not in _HAVE_OTHER_VALUES:
                    raise InputError("setting", problem, fix, place) from None
                notify(Diagnostic("warning", "unused-setting", problem, fix, place))
                continue
            settings = replace(settings, **{name: new})
            settings.given[name] = place
    return settings


def _in_aleph_terms(assignment: Assignment, dialect: str) -> list[Assignment]:
    name, value, place = assignment
    meant: dict[str, Any] = {} if place and _ALEPH_ENGINE.fullmatch(name) else {name: value}
    with contextlib.suppress(ValueError, TypeError):  # `resolve` reports the bad value
        if name == "max_body" or (name, dialect) == ("c", "progol"):
            meant = {"clauselength": value}
            meant = {"clauselength": float(value) + 1}
        elif dialect == "progol" and name == "noise" and float(value) > 0:
            meant = {"noise": math.inf, "minacc": max(0.0, 1 - float(value) / 100)}
        elif dialect == "progol" and name == "h":
            meant = {"depth": value}
        elif dialect == "progol" and name == "posonly":
            meant = {"evalfn": "posonly" if value == "true" else "default"}
        elif name in ("tree_type", "tilde_mode"):
            meant = {"tree_type": _TREE_TYPES.get(value, value)}
        elif (name, value) == ("heuristic", "eucl"):  # variance, as for every number
            meant = {}
        elif dialect == "ace" and name in ("discretization", "m_estimate"):
            is_number = isinstance(value, Compound) and value.name in ("bounds", "m")
            meant = {value.name: value.args[0]} if is_number else {} if value == "none" else meant
        elif dialect == "ace" and (
            _ACE_ENGINE.fullmatch(name) or value in ("none", "off", "false")
        ):
            meant = meant if name in _RULES or place is None else {}
    return [Assignment(each, new, place) for each, new in meant.items()]


def _unused(name: str, place: Place | None) -> Diagnostic:
    close = difflib.get_close_matches(name.lower(), _RULES, n=1, cutoff=0.8)
    fix = f"did you mean `{close[0]}`?" if close else ""
    if name == "samplesize":
        fix = "the default search takes every positive as a seed"
    if place is None:
        known = fix or "the settings are " + ", ".join(_RULES)
        raise InputError("setting", f"there is no setting `{name}`", known)
    return Diagnostic("warning", "unused-setting", f"the setting `{name}` is not used", fix, place)
