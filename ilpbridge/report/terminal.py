"""The report at the end of a run."""

import textwrap
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ilpbridge.assess.result import ModelResult, NearMissResult, Result, RuleResult
from ilpbridge.report.tree import drawn
from ilpbridge.stats.confusion import BINARY, Confusion
from ilpbridge.stats.fit import Fit

_MOST_SHOWN = 10
_LIMITS = {
    "effort": "the work budget ended a search (raise `--set effort=N`)",
    "nodes": "the `nodes` limit ended a search",
    "thresholds": "not every numeric threshold was tried in every clause",
    "bottom-size": "a bottom clause was too large to build in full",
    "queries": "only the shortest queries were kept",
    "steps": "the modes allow more steps than were listed",
    "length": "a query reached the greatest length",
    "max_depth": "`max_depth` ended a branch",
    "memory": "a cache filled up",
    "depth": "the depth bound cut off proofs",
    "inferences": "proofs ran out of inferences",
    "errors": "proofs raised errors",
    "recount": "Prolog's counts, which are those shown, differ from the search's",
    "recursion": "recursive theories are not searched in full",
    "part-size": "connected parts with many variables were not searched",
    "repeats": "clauses that repeat a variable within a literal were not searched",
    "constants": "not every constant was tried",
    "bias": "the bias rejected clauses that the search had relied on",
    "background-rules": "the background has clauses of its own for the target",
}


def render(result: Result) -> Group:
    return Group(*_sections(result))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _sections(result: Result) -> Iterator[RenderableType]:
    if result.model:
        yield from _model(result, result.model)
    elif result.rules:
        summary = f"{count(len(result.rules), 'rule')}, {count(result.size, 'literal')}"
        yield Text(f"Theory: {summary}\n", "bold")
    else:
        yield Text("No rule was found that is within the limits and worth its size.\n", "bold")
    for directive in result.preamble:
        if directive.startswith(":- table"):
            yield Text(f"{directive}\n")
    for rule in () if result.model else result.rules:
        yield rule_text(rule)
    if not result.model and (default := result.theory.default_class):
        yield Text(f"% Where no rule holds, the class is {default}.\n", "cyan")
    if result.near_miss:
        yield _near_miss(result.near_miss)
    for number, other in enumerate(result.runners_up, 2):
        yield Text(
            f"Theory {number}: cost {other.cost:,g}, accuracy {other.train.accuracy:.1%}\n", "bold"
        )
        yield from map(rule_text, other.rules)
    for title, table in (("Training", result.train), ("Test", result.test)):
        if table:
            yield score_table(title, table)
            yield Text(f"Accuracy {table.accuracy:.1%}\n" * isinstance(table, Confusion))
    if result.uncovered and not result.model:
        noun = "example" if result.about["classes"] else "positive"
        yield Text.assemble(
            (f"{count(len(result.uncovered), noun)} uncovered: ", "bold"),
            _some(result.uncovered),
            "\n",
        )
    yield Text.assemble((f"Status: {result.status}. ", "bold"), claim(result))
    cost = f"Cost {result.cost:,g} (literals and errors). " * isinstance(result.train, Confusion)
    yield Text(
        f"{cost}Loaded in {result.load_seconds:.2f} s, learned in {result.learn_seconds:.2f} s.",
        "dim",
    )


def _model(result: Result, model: ModelResult) -> Iterator[RenderableType]:
    if model.tree:
        yield from (Text(model_title(model), "bold"), *drawn(result, model.tree), Text())
        return
    yield Text(f"{model_title(model)}. {combination(model)}\n", "bold")
    shown = result.rules[:_MOST_SHOWN] if model.method == "ensemble" else result.rules
    yield from map(rule_text, shown)
    if model.method == "ruleset" and isinstance(result.train, Confusion):
        default = result.train.classes[model.base.index(max(model.base))]
        yield Text(f"% Where no rule holds, the class is {default}.\n", "cyan")
    if rest := model.n_rules - len(shown):
        yield Text(f"… and {count(rest, 'less important rule')}, which `-o` saves too.\n", "dim")


def model_title(model: ModelResult) -> str:
    if model.tree:
        return f"Tree: {count(model.n_rules - 1, 'test')}"
    name = model.method.replace("ruleset", "rule set").capitalize()
    return f"{name}: {count(model.n_rules, 'rule')}, {count(len(model.queries), 'test')}"


def combination(model: ModelResult) -> str:
    if model.tree:
        return "The tree has a rule for each leaf, and an example meets just one."
    if model.link == "sum":
        return f"Each rule that an example meets adds its number to {model.base[0]:.6g}."
    if model.link == "softmax":
        return "Each rule that an example meets adds its weight to the log-odds of its class."
    rest = f", mixed with {model.similar_share:.0%} of what similar examples have"
    rest *= bool(model.similar_share)
    return f"An example gets the mean prediction of the rules that it meets{rest}."


def _some(texts: list[str]) -> str:
    rest = len(texts) - _MOST_SHOWN
    return ", ".join(texts[:_MOST_SHOWN]) + (f" and {rest:,} more (see --json)" if rest > 0 else "")


def vote_counts(rule: RuleResult) -> str:
    if rule.is_estimate:
        return f"{rule.strength}; {count(rule.positives, 'example')}"
    return f"{rule.strength}; {rule.positives:,} right, {rule.negatives:,} wrong"


def rule_text(rule: RuleResult) -> Text:
    counts = f"% {count(rule.positives, 'positive')}, {count(rule.negatives, 'negative')}"
    if rule.vote:
        counts = f"% {vote_counts(rule)}"
    proof = "; proved the best clause for its seed" if rule.is_optimal else ""
    return commented(rule, counts + proof)


def commented(rule: RuleResult, counts: str) -> Text:
    sentence = "".join(f"% {line}\n" for line in textwrap.wrap(rule.english, 98))
    return Text.assemble((sentence, "cyan"), (f"{counts}\n", "green"), rule.laid_out, "\n")


def _near_miss(miss: NearMissResult) -> Text:
    text = Text.assemble(
        ("Near miss", "bold"),
        f", which would cover {count(miss.rule.positives, 'more positive')}:\n",
        f"{miss.rule.laid_out}\n",
    )
    if miss.spoilers:
        text.append(f"It also covers {count(len(miss.spoilers), 'negative')}: ")
        text.append(f"{_some(miss.spoilers)}\n")
    options = " ".join(f"--set {name}={value:g}" for name, value in miss.settings.items())
    return text.append(f"To accept it: {options}\n")


def confusion_rows(confusion: Confusion) -> tuple[list[str], list[tuple[str, list[int]]]]:
    """A column for each actual class, and a labelled row for each predicted one."""
    names = confusion.classes
    rows = ("not covered", "covered") if names == BINARY else [f"predicted {n}" for n in names]
    order = [1, 0] if confusion.is_binary else range(len(names))
    return [names[actual] for actual in order], [
        (rows[predicted], [confusion.counts[actual][predicted] for actual in order])
        for predicted in order
    ]


def confusion_table(title: str, confusion: Confusion) -> Table:
    columns, rows = confusion_rows(confusion)
    table = Table(title, box=None, pad_edge=False)
    for name in columns:
        table.add_column(Text(name), justify="right")
    for name, counts in rows:
        table.add_row(Text(name), *(f"{n:,}" for n in counts))
    return table


def fit_table(title: str, fit: Fit) -> Table:
    table = Table(title, "model", "training mean", box=None, pad_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in fit.rows:
        table.add_row(*map(Text, row))
    return table


def score_table(title: str, score: Confusion | Fit) -> Table:
    return fit_table(title, score) if isinstance(score, Fit) else confusion_table(title, score)


def claim(result: Result) -> str:
    """What the status says was proved."""
    if result.status == "given":
        return "These rules were not searched for."
    if result.model and result.status == "best-found":
        met = "".join(f"; {_LIMITS[limit]}" for limit in result.limits)
        return f"This method does not seek a proof that its model is the best{met}."
    if result.status == "optimal" and result.search == "exhaustive":
        return "No cheaper theory exists within the task's language and limits."
    if result.status == "optimal":
        return "No cheaper theory can be made from the positives' bottom clauses within the limits."
    if result.status == "no-solution":
        limits = " or ".join(f"`{name}` (now {value})" for name, value in result.exhausted.items())
        fix = f"Raise {limits}, add" if limits else "No limit was reached, so add"
        return (
            "The space is exhausted: no theory proves every positive and fails every negative."
            f" {fix} background predicates, or use --noisy if labels may be wrong."
        )
    bound = ""
    if result.lower_bound is not None:
        gap = "" if result.gap is None else f", so the gap is at most {result.gap:g}"
        bound = f" No solution costs less than {result.lower_bound:g}{gap}."
    if result.status != "best-found":
        return f"This is the best theory found before the run was stopped.{bound}"
    reasons = [_LIMITS[limit] for limit in result.limits]
    if result.search == "refine":
        reasons.insert(0, "the classic search keeps each clause as it finds it")
    text = f"Not proved optimal: {'; '.join(reasons)}.{bound}"
    if result.is_cheapest_of_candidates and "recursion" not in result.limits:
        text += f" It is the cheapest theory from the {count(result.n_candidates, 'clause')} seen."
    return text
