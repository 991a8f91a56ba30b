"""From files to ranked and explained hits."""

import math
from dataclasses import dataclass

import pandas as pd

from ilpbridge.assess.observer import Observer
from ilpbridge.bio.homology.induction import Examples, Inducer, Verdict, choose_examples
from ilpbridge.bio.homology.inputs import Files, Inputs, read_inputs
from ilpbridge.bio.homology.ranking import rerank, with_truth
from ilpbridge.bio.homology.result import Homology, Query
from ilpbridge.bio.homology.task import FILES, in_english, task_files
from ilpbridge.bio.run import Run
from ilpbridge.bio.search.hits import Search
from ilpbridge.bio.search.run import find_hits
from ilpbridge.bio.search.tables import read_hits
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, some
from ilpbridge.files import write_new


@dataclass(frozen=True, slots=True)
class Protocol:
    """Hits are sure up to the search's `inclusion`, and in the twilight zone from there on.

    Without a `weight`, the truth chooses one, or else the shipped one is used.
    """

    search: Search
    weight: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.search.inclusion < self.search.max_evalue < math.inf:
            problem = "`--sure` must be an E-value above 0 and below `--twilight`"
            raise InputError("option", problem, "the defaults are 0.0005 and 10")
        if self.weight is not None and not 0 <= self.weight < math.inf:
            raise InputError("option", "`--weight` must be a number from 0 up", "1 is usual")


def run_study(files: Files, protocol: Protocol, run: Run) -> Homology:
    observer, notify, clock, task_folder = run.observer, run.notify, run.clock, run.task_folder
    run.reserve(FILES)
    observer.stage("Reading")
    inputs, search = read_inputs(files, notify), protocol.search
    loaded = clock.seconds
    if files.hits:
        hits = read_hits(files.hits, inputs.queries, inputs.database, notify)
    else:
        hits = find_hits(inputs.queries, inputs.database, search, run)
    hits = hits.loc[hits["evalue"] <= search.max_evalue, ["query", "target", "evalue"]]
    is_sure, searched = hits["evalue"] <= search.inclusion, clock.seconds
    names = list(inputs.queries), list(inputs.database)
    examples = list(choose_examples(hits.assign(is_sure=is_sure), *names, protocol.seed))
    verdicts = _verdicts(examples, inputs, observer)
    observer.stage("Ranking")
    twilight = with_truth(hits[~is_sure], inputs.sccs)
    twilight, scored = rerank(twilight, verdicts, protocol.weight, protocol.seed)
    twilight = _worded(twilight, inputs)
    queries = [_query(*pair) for pair in zip(examples, verdicts, strict=True)]
    _mention(notify, queries)
    if files.truth and not scored:
        message = "the twilight zone lacks true or false pairs of known class, so it is not scored"
        fix = "give more queries, and put classified domains in the database"
        notify(Diagnostic("warning", "not-scored", message, fix))
    seconds = {"load": loaded, "search": searched - loaded, "learn": clock.seconds - searched}
    if task_folder:
        observer.stage("Writing the task")
        rules = [rule for query in queries for rule in query.rules]
        write_new(task_folder, task_files(examples, rules, inputs.base, inputs.titles))
    return Homology(
        queries, hits[is_sure], twilight, scored, seconds, run.notices, run.recipe(files)
    )


def _verdicts(
    examples: list[Examples], inputs: Inputs, observer: Observer
) -> list[tuple[Verdict, Verdict]]:
    inducer, found = Inducer(inputs.base, inputs.accessions, examples[0].unrelated), []
    for number, each in enumerate(examples):
        observer.stage("Learning", number, len(examples))
        found.append(inducer.verdicts(each))
    return found


def _worded(twilight: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    columns = {name: twilight[name].tolist() for name in ("rule", "sequence_rule")}
    shown = dict.fromkeys(rule for rules in columns.values() for rule in rules if rule)
    worded = in_english(shown, inputs.titles)
    return twilight.assign(
        **{
            name: pd.Series([rule and worded[rule] for rule in rules], twilight.index, object)
            for name, rules in columns.items()
        }
    )


def _query(examples: Examples, verdicts: tuple[Verdict, Verdict]) -> Query:
    rules, n_twilight = [*verdicts[0].rules, *verdicts[1].rules], len(examples.twilight)
    found = Query(examples.query, "ranked", len(examples.hits) - n_twilight, n_twilight, rules)
    if examples.hits <= {examples.query}:
        return found._replace(status="no-hits")
    return found if rules else found._replace(status="no-rules")


def _mention(notify: Notify, queries: list[Query]) -> None:
    for status, what in (
        ("no-hits", "no other protein is found"),
        ("no-rules", "no rule is learned, so the search's order stands,"),
    ):
        if names := [each.name for each in queries if each.status == status]:
            notify(Diagnostic("note", status, f"{what} for {some(names)}"))
