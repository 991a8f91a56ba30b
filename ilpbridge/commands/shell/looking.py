"""The commands that change nothing."""

from rich.text import Text

from ilpbridge.commands.console import err, out
from ilpbridge.commands.shell import arguments
from ilpbridge.commands.shell.state import Shell
from ilpbridge.diagnostics import InputError
from ilpbridge.report import explanation, findings, workbench
from ilpbridge.report.words import count

FILTERS = ("positive", "negative", "covered", "uncovered", "all")
_MOST_EXAMPLES = 40


def examples(shell: Shell, text: str) -> None:
    session, wanted = shell.session, set(arguments.words(text))
    listed = session.examples()
    labels = {each.label for each in listed}
    if unknown := wanted - labels - set(FILTERS):
        raise arguments.UsageError(f"`{min(unknown)}` is not a class, nor a kind of example")
    rows = []
    for each, is_covered in zip(listed, session.covered(), strict=True):
        sign = "positive" if each.is_positive else "negative"
        if wanted <= {"all", each.label, sign, "covered" if is_covered else "uncovered"}:
            rows.append((each, is_covered))
    shown = rows if "all" in wanted else rows[:_MOST_EXAMPLES]
    out.print(workbench.examples(shown, len(rows) - len(shown)))


def facts(shell: Shell, text: str) -> None:
    example = shell.session.example(arguments.required(text, "the example"))
    found = shell.session.facts(example)
    title = f"% #{example.number}, {example.atom}, is {example.label}: {count(len(found), 'fact')}"
    out.print(Text(title, "bold"))
    out.out("".join(f"{fact}.\n" for fact in found), end="")


def bottom(shell: Shell, text: str) -> None:
    example = shell.session.example(arguments.required(text, "the example"))
    with shell.observer.working("Building the bottom clause"):
        clauses = shell.session.bottom(example)
    out.out("\n\n".join(clauses) or f"No head mode fits {example.atom}.")


def explain(shell: Shell, text: str) -> None:
    """Also takes an atom that is not an example."""
    name = arguments.required(text, "the example")
    is_row = shell.session.loaded.prepared.atom_for(name) != name
    if name.removeprefix("#").isdecimal() and not is_row:
        name = shell.session.example(name).atom
    out.print(explanation.render(shell.session.explain(name)))


def check(shell: Shell, text: str) -> None:
    arguments.nothing(text)
    with shell.observer.working("Checking"):
        found = shell.session.check()
    out.print(findings.render(found))


def query(shell: Shell, text: str) -> None:
    arguments.required(text, "the goal")
    found = shell.session.query(text, timeout=shell.learning["timeout"])
    if found.answers or found.end == "exhausted":
        out.print(workbench.solutions(found))
    if found.was_undone:
        err.print("Any change that this query made to Prolog is undone.", style="dim")
    if found.end == "interrupted":
        raise KeyboardInterrupt
    if found.end == "timeout":
        raise InputError("timeout", "time ran out for the query", "allow more with `--timeout`")
    if found.end == "raised":
        raise InputError("query", f"the query stopped: {found.error}", "correct the goal")


def settings(shell: Shell, text: str) -> None:
    arguments.nothing(text)
    task = shell.session.current()
    out.print(workbench.settings(task.settings))
    options = ", ".join(f"{name} {str(value).lower()}" for name, value in shell.learning.items())
    out.print(Text(f"\nOptions of search, learn and cv: {options}"))
