"""The commands that find rules and change the theory."""

from rich.text import Text

from ilpbridge.assess.draft import Draft
from ilpbridge.assess.trial import Trial
from ilpbridge.commands.console import out
from ilpbridge.commands.mine import run_mining
from ilpbridge.commands.shell import arguments
from ilpbridge.commands.shell.editor import run_editor
from ilpbridge.commands.shell.state import Shell
from ilpbridge.diagnostics import InputError
from ilpbridge.files import Scratch
from ilpbridge.report import terminal, validation, workbench


def test(shell: Shell, text: str) -> None:
    shell.candidate = None
    _offer(shell, shell.session.test(text))


def search(shell: Shell, text: str) -> None:
    name, rest = arguments.before_options(text)
    options = arguments.parse_options(arguments.learning_options, rest, shell.learning)
    seed, shell.candidate = shell.session.example(arguments.required(name, "the seed")), None
    with shell.observer.working("Searching"):
        found = shell.session.search(seed, **options)
    if found:
        _offer(shell, found)
    else:
        fix = "Try another seed, `--noisy`, or a higher `clauselength` or `noise`."
        out.print(Text(f"No clause for {seed.atom} is within the limits and worth its size. {fix}"))


def _offer(shell: Shell, found: Trial) -> None:
    shell.candidate = found
    out.print(workbench.trial(found))
    if shell.is_interactive:
        out.print("`accept` adds it to the theory.", style="dim")


def accept(shell: Shell, text: str) -> None:
    clauses = text if text.strip() else shell.candidate
    if clauses is None:
        problem, fix = "there is no clause to accept", "type one, or `search` from an example"
        raise InputError("no-rule", problem, fix)
    shell.session.accept(clauses)
    shell.candidate = None
    show_summary(shell)


def edit(shell: Shell, text: str) -> None:
    (word, *_) = text.split() or [""]
    number = arguments.number(word)
    rule, clause = (
        Draft.of(shell.session.theory).rule(number),
        text.replace(word, " " * len(word), 1),
    )
    if not clause.strip() and shell.is_interactive:
        shell.prefill = f"edit {number} {rule}"
        return
    if clause.strip() in ("", "--editor"):
        clause = _edited(rule)
        if clause.strip() == rule:
            out.print("The rule is unchanged.")
            return
    shell.prefill = f"edit {number} {clause.strip()}"  # so that a mistake loses no work
    shell.session.replace(number, clause)
    shell.prefill = ""
    theory(shell, "")


def _edited(rule: str) -> str:
    with Scratch() as folder:
        path = folder / "rule.pl"
        path.write_text(f"{rule}\n", encoding="utf-8")
        run_editor(path)
        return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def drop(shell: Shell, text: str) -> None:
    shell.session.remove(arguments.number(text))
    show_summary(shell)


def undo(shell: Shell, text: str) -> None:
    arguments.nothing(text)
    shell.session.undo()
    show_summary(shell)


def show_summary(shell: Shell) -> None:
    if result := shell.session.recount():
        out.print(workbench.summary(result))


def theory(shell: Shell, text: str) -> None:
    arguments.nothing(text)
    try:
        out.print(workbench.theory(shell.session.assess()))
    except InputError:
        out.print(workbench.uncounted(shell.session.rules))
        shell.session.recount()  # which says what is wrong


def learn(shell: Shell, text: str) -> None:
    options = arguments.parse_options(arguments.learn_options, text, shell.learning)
    had_rules = bool(shell.session.rules)
    with shell.observer.working("Learning"):
        shell.learned = shell.session.learn(**options)
    out.print(terminal.render(shell.learned))
    if had_rules:
        out.print("This replaces the earlier rules, and `undo` brings them back.", style="dim")
    if shell.learned.status == "interrupted":
        raise KeyboardInterrupt


def cv(shell: Shell, text: str) -> None:
    options = arguments.parse_options(arguments.cv_options, text, shell.learning)
    with shell.observer.working("Cross-validating"):
        found = shell.session.cross_validate(**options)
    out.print(validation.render(found))


def mine(shell: Shell, text: str) -> None:
    defaults = {name: shell.learning[name] for name in ("engine", "timeout")}
    options = arguments.parse_options(arguments.mining_options, text, defaults)
    run_mining(shell.session, options, shell.observer.working("Mining"))
