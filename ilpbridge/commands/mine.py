"""`ilpbridge mine`, which is also a command of the shell."""

from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ilpbridge.commands.console import live_progress, out
from ilpbridge.commands.options import (
    AsJson,
    Cores,
    EngineChoice,
    ReadingOptions,
    ReportPath,
    TaskPath,
)
from ilpbridge.files import check_outputs, write_output

if TYPE_CHECKING:
    from ilpbridge.api import Session


def _option(metavar: str, help: str, *names: str, **bounds: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, **bounds)


@dataclass(frozen=True, slots=True)
class MiningOptions:
    min_frequency: Annotated[
        float | None, _option("F", "Least share of the examples. By default `minfreq`, or 0.1.")
    ] = None
    max_length: Annotated[
        int | None, _option("N", "Most literals in a query. By default, as in a rule's body.")
    ] = None
    only: Annotated[
        Literal["all", "closed", "maximal"], typer.Option(help="Which frequent queries to keep.")
    ] = "all"
    connected: Annotated[
        bool, typer.Option("--connected", help="Leave out products of shorter queries.")
    ] = False
    min_confidence: Annotated[
        float | None, _option("C", "Also find association rules this sure.", min=0, max=1)
    ] = None
    english: Annotated[
        bool, typer.Option("--english", help="Add English to saved queries and to --json.")
    ] = False
    output: Annotated[
        Path | None,
        _option("OUT.csv", "Save the queries; also as .json or .pl.", "--output", "-o"),
    ] = None
    rules: Annotated[Path | None, _option("OUT.csv", "Save the association rules.")] = None
    table: Annotated[
        Path | None, _option("OUT.csv", "Save examples by queries; sparse if OUT.npz.")
    ] = None
    report: ReportPath = None
    max_queries: Annotated[
        int | None, _option("N", "Most queries to hold. By default a million, or 512 MB.")
    ] = None
    engine: EngineChoice = "auto"
    jobs: Cores = None
    timeout: Annotated[
        float | None, _option("SECONDS", "Stop then, with the finished levels.", min=0)
    ] = None


def mine(
    task: TaskPath, mining: MiningOptions, reading: ReadingOptions, as_json: AsJson = False
) -> None:
    """Find the queries that are true of many examples, and association rules."""
    from ilpbridge.api import Session

    with ExitStack() as progress:
        keywords = reading.keywords() | {"observer": progress.enter_context(live_progress())}
        with Session(task, **keywords) as session:
            run_mining(session, mining, progress, as_json=as_json)


def run_mining(
    session: "Session",
    options: MiningOptions,
    progress: AbstractContextManager[Any],
    *,
    as_json: bool = False,
) -> None:
    """Mine within `progress`, and then print and save the result."""
    from ilpbridge.report import patterns
    from ilpbridge.report.tables import to_csv

    with progress:
        check_outputs(options.output, options.rules, options.table, options.report)
        found = session.mine(
            min_frequency=options.min_frequency,
            max_length=options.max_length,
            only=options.only,
            connected=options.connected,
            english=options.english,
            max_queries=options.max_queries,
            engine=options.engine,
            jobs=options.jobs,
            timeout=options.timeout,
        )
        is_asked = options.rules or options.min_confidence is not None
        rules = found.associations(options.min_confidence) if is_asked else None
    if as_json:
        print(patterns.to_json(found, rules))
    else:
        out.print(patterns.render(session.in_english(found, patterns.MOST_SHOWN), rules))
    inputs = found.recipe.inputs
    if options.output:
        write_output(options.output, patterns.as_file(found, rules, options.output.suffix), inputs)
    if options.rules and rules is not None:
        write_output(options.rules, to_csv(rules.columns()), inputs)
    if options.report:
        session.report(options.report, found if rules is None else rules)
    if options.table:
        write_output(options.table, patterns.table_file(found.table, options.table.suffix), inputs)
    if found.status == "interrupted":
        raise KeyboardInterrupt
