"""A result as one JSON object."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from ilpbridge.assess.result import ModelResult, Result, RuleResult
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.stats.confusion import BINARY, Confusion
from ilpbridge.stats.fit import Fit


def to_json(result: Result) -> str:
    return json.dumps(result_fields(result), ensure_ascii=False)


def result_fields(result: Result) -> dict[str, Any]:
    miss = result.near_miss
    return {
        "clauses": result.clauses,
        "directives": result.preamble,
        "size": result.size,
        "cost": result.cost,
        "train": score_fields(result.train),
        **({"test": score_fields(result.test)} if result.test else {}),
        "status": result.status,
        "limits": result.limits,
        "lower_bound": result.lower_bound,
        "gap": result.gap,
        "exhausted": result.exhausted,
        "alternatives": [
            {
                "clauses": [rule.text for rule in each.rules],
                "size": sum(len(rule.literals) for rule in each.rules),
                "cost": each.cost,
                "train": score_fields(each.train),
            }
            for each in result.runners_up
        ],
        "method": result.model.method if result.model else "rules",
        **({"model": _model_fields(result.model)} if result.model else {}),
        "search": result.search,
        "reproved": result.is_reproved,
        "rules": [
            {**rule_fields(rule), "optimal_for_seed": rule.is_optimal} for rule in result.rules
        ],
        "uncovered": result.uncovered,
        "near_miss": miss
        and {**rule_fields(miss.rule), "spoilers": miss.spoilers, "set": miss.settings},
        "messages": message_fields(result.notices),
        "seconds": {"load": round(result.load_seconds, 4), "learn": round(result.learn_seconds, 4)},
    }


def _model_fields(model: ModelResult) -> dict[str, Any]:
    queries = [query.text for query in model.queries]
    fields = {"link": model.link, "base": model.base, "queries": queries, "n_rules": model.n_rules}
    similar = {"similar_share": model.similar_share} if model.similar_share else {}
    shares = {"importances": model.importances} if model.importances else {}
    shape = {"tree": list(map(asdict, model.tree))} if model.tree else {}
    return fields | similar | shares | shape


def message_fields(notices: Iterable[Diagnostic]) -> list[dict[str, Any]]:
    return [{**asdict(each), "place": each.place and str(each.place)} for each in notices]


def score_fields(table: Confusion | Fit) -> dict[str, Any]:
    fields: dict[str, Any] = {"accuracy": table.accuracy}
    if isinstance(table, Fit):
        return fields | table.measures | {"baseline": table.baseline, "total": table.total}
    if table.is_binary:
        fields |= {"tp": table.tp, "fp": table.fp, "fn": table.fn, "tn": table.tn}
    if table.classes != BINARY:
        fields |= {"classes": table.classes, "counts": table.counts}
    return fields


def rule_fields(rule: RuleResult) -> dict[str, Any]:
    return {
        "clause": rule.text,
        "english": rule.english,
        "positives": rule.positives,
        "negatives": rule.negatives,
        **(rule.vote._asdict() if rule.vote else {}),
    }
