"""Every command, with its help."""

import difflib
from collections.abc import Callable
from typing import Literal, NamedTuple

from rich.table import Table
from rich.text import Text

from ilpbridge.commands.console import out
from ilpbridge.commands.shell import building, keeping, looking
from ilpbridge.commands.shell.state import Shell
from ilpbridge.diagnostics import InputError

Takes = Literal["", "prolog", "example", "filter", "setting", "file", "command"]


class Command(NamedTuple):
    """One that `takes` Prolog goes on to the full stop."""

    usage: str
    run: Callable[[Shell, str], None]
    takes: Takes
    summary: str
    details: str = ""


def _help(_: Shell, text: str) -> None:
    if text.strip():
        each = find(text.strip())
        out.print(Text.assemble((each.usage, "bold"), f"\n{each.summary}. {each.details}".rstrip()))
        return
    table = Table(box=None, pad_edge=False, show_header=False)
    for each in _ALL:
        table.add_row(Text(each.usage, "bold"), Text(each.summary))
    out.print(table, soft_wrap=False)
    out.print(Text(f"\n{_EXAMPLE}\nA clause may span lines, and ends at its full stop."))


_EXAMPLE = "An EXAMPLE is an atom, a row's identifier, or a number such as 3 or #3."
_OPTIONS = (
    "The OPTIONS are --search, --noisy, --engine, --timeout and --seed, as in `ilpbridge learn`."
)
_ALL = (
    Command("examples [KIND...]", looking.examples, "filter", "List the examples",
            "A KIND is positive, negative, covered, uncovered or a class; `all` lifts the limit."),
    Command("facts EXAMPLE", looking.facts, "example", "Show what is known of an example",
            f"Also `show`. {_EXAMPLE}"),
    Command("bottom EXAMPLE", looking.bottom, "example", "Show its bottom clause", _EXAMPLE),
    Command("search EXAMPLE [OPTIONS]", building.search, "example",
            "Find the best clause from this seed",
            f"Only the positives that the theory leaves uncovered count. {_OPTIONS}"),
    Command("test CLAUSE", building.test, "prolog", "Show what a clause covers and adds",
            "The word `test` may be left out."),
    Command("accept [CLAUSE]", building.accept, "prolog", "Add the last clause to the theory"),
    Command("theory", building.theory, "", "Show the rules, with their numbers"),
    Command("edit N [CLAUSE|--editor]", building.edit, "prolog", "Change a rule",
            "With only N, the rule is put on the prompt; a script opens the editor."),
    Command("drop N", building.drop, "", "Remove a rule"),
    Command("undo", building.undo, "", "Take back the last accept, edit, drop or learn"),
    Command("learn [OPTIONS]", building.learn, "", "Replace the theory by a learned one",
            f"{_OPTIONS} There is also --jobs."),
    Command("cv [OPTIONS]", building.cv, "", "Cross-validate learning",
            f"{_OPTIONS} There are also --folds, --group and --jobs. Your rules play no part."),
    Command("mine [OPTIONS]", building.mine, "", "Find the frequent queries",
            "The OPTIONS are those of `ilpbridge mine`, but for reading the task and --json."),
    Command("explain EXAMPLE", looking.explain, "example",
            "Show its proof, or where each rule fails", _EXAMPLE),
    Command("check", looking.check, "", "Find faults in the task"),
    Command("?- GOAL.", looking.query, "prolog", "Run a query with the theory asserted",
            "It shows ten answers at most, and Ctrl-C stops it. What it changes is undone."),
    Command("settings", looking.settings, "", "Show the settings"),
    Command("set NAME VALUE", keeping.set_, "setting", "Change a setting, and reload"),
    Command("background [FILE]", keeping.background, "file", "Edit the background, and reload",
            "The editor is $VISUAL or $EDITOR. For tables, a new FILE.pl is added to the task."),
    Command("reload", keeping.reload, "", "Read the task's files again",
            "If that fails, the task stays as it was."),
    Command("write FILE", keeping.write, "file", "Write the theory as Prolog"),
    Command("report FILE", keeping.report, "file", "Write the report as a web page"),
    Command("save [FILE]", keeping.save, "file", "Save the session",
            "`ilpbridge shell FILE` resumes it. FILE may be left out once it is known."),
    Command("help [COMMAND]", _help, "command", "Show this list, or more on one command"),
    Command("quit", keeping.quit_, "", "Leave", "Also `exit` or Ctrl-D."),
)  # fmt: skip
COMMANDS = {each.usage.split()[0]: each for each in _ALL}
COMMANDS |= {"show": COMMANDS["facts"], "exit": COMMANDS["quit"], "halt": COMMANDS["quit"]}


def find(name: str) -> Command:
    if name not in COMMANDS:
        close = difflib.get_close_matches(name, COMMANDS, n=1)
        fix = f"did you mean `{close[0]}`?" if close else "`help` lists the commands"
        raise InputError("unknown-command", f"there is no command `{name}`", fix)
    return COMMANDS[name]
