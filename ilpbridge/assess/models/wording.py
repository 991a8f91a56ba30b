"""A model's rules as clauses and sentences, with `\\+` for a query that must fail."""

from collections.abc import Sequence
from itertools import groupby

from ilpbridge.assess.english import phrases
from ilpbridge.assess.models.merging import Merger
from ilpbridge.assess.models.values import conclusion, in_words
from ilpbridge.assess.result import RuleResult
from ilpbridge.assess.wording import listed
from ilpbridge.learn.model import Model, Vote
from ilpbridge.logic.clauses import Clause, Literal, variable_names
from ilpbridge.logic.modes import Relation
from ilpbridge.logic.terms import Term
from ilpbridge.task.task import Task

# A large tree has more rules, and longer ones, than anyone would read as sentences.
_MOST_SENTENCES, _MOST_CONDITIONS_SAID = 200, 12


def query_texts(task: Task, queries: Sequence[Clause]) -> list[tuple[str, ...]]:
    """The literals of each, head first. Each that reads differently is written once."""
    numbers: dict[object, int] = {}
    named: list[Term] = []
    found = []
    for clause in queries:
        names, own = variable_names(clause), []
        for literal in (clause.head, *clause.body):
            key = (literal.relation, *map(names.get, literal.args, literal.args))
            if (number := numbers.setdefault(key, len(named))) == len(named):
                named.append([Clause(literal).code, [(v, names[v]) for v in literal.variables]])
            own.append(number)
        found.append(own)
    texts = [text for (text,) in task.prolog.ask("clause_texts", named)]
    return [tuple(map(texts.__getitem__, own)) for own in found]


def worded(task: Task, model: Model, votes: Sequence[Vote]) -> list[RuleResult]:
    """Without their counts."""
    first = task.language.heads[0]
    plain = Literal(first.mode.relation, (*first.columns,))
    heads = [model.queries[abs(x.conditions[0]) - 1].head if x.conditions else plain for x in votes]
    if task.classes:
        heads = _concluding(task, heads, [task.classes[vote.favourite] for vote in votes])
    elif task.train.kind != "class":
        heads = _concluding(task, heads, [conclusion(task.train, vote.outputs) for vote in votes])
    merged = list(map(Merger(task, model).merged, heads, votes))
    clauses = [each.clause for each in merged]
    short = [n for n, vote in enumerate(votes) if len(vote.conditions) <= _MOST_CONDITIONS_SAID]
    short = short[:_MOST_SENTENCES]
    said = dict(zip(short, phrases(task, [clauses[number] for number in short]), strict=True))
    return [
        _rule(task, model, votes[number], merged[number].groups, texts, *said.get(number, ("", {})))
        for number, texts in enumerate(query_texts(task, clauses))
    ]


def _concluding(task: Task, heads: list[Literal], values: list[Term]) -> list[Literal]:
    """Each head with its value as the target."""
    pairs = list(zip(heads, values, strict=True))
    distinct, found = list(dict.fromkeys(pairs)), {}
    asked = [[Clause(head).code[0], value] for head, value in distinct]
    codes = task.prolog.ask("conclusions", asked, task.settings.dependent)
    for (head, value), (template, *args) in zip(distinct, codes, strict=True):
        types = dict(zip(head.args, head.relation.types, strict=False))
        relation = Relation(template, types=tuple(types.get(arg, "") for arg in args))
        found[head, value] = Literal(relation, tuple(args))
    return [found[pair] for pair in pairs]


def _rule(
    task: Task,
    model: Model,
    vote: Vote,
    groups: list[int],
    texts: tuple[str, ...],
    subject: str,
    said: dict[int, str],
) -> RuleResult:
    head, body, reasons = texts[0], [], []
    for group, run in groupby(range(len(groups)), groups.__getitem__):
        places = list(run)
        literals = [texts[1 + place] for place in places]
        reason = listed([said[place] for place in places if place in said]) if said else ""
        if group:
            literals = [
                f"\\+ {literals[0]}" if len(places) == 1 else f"\\+ ({', '.join(literals)})"
            ]
            reason = f"it is not so that {reason}"
        body += literals
        reasons.append(reason)
    is_estimate = task.train.kind != "class"
    if not task.classes and not is_estimate and vote.outputs[0] >= vote.outputs[1]:
        head, subject = f"-({head})", f"It is not so that {subject[:1].lower()}{subject[1:]}"
        subject += "," * bool(body)
    english = f"{subject} if {'; and '.join(reasons)}." if body else f"{subject}, always."
    english *= bool(said) or not body
    strength = _strength(task, model, vote)
    return RuleResult((head, *body), 0, 0, False, english, vote, strength, is_estimate)


def _strength(task: Task, model: Model, vote: Vote) -> str:
    if model.link == "sum":
        return f"adds {vote.outputs[0]:.6g}"
    if task.train.kind != "class":
        return in_words(task.train, vote.outputs)
    second, best = sorted(vote.outputs)[-2:]
    return f"weight {best - second:.3g}" if model.link == "softmax" else f"confidence {best:.1%}"
