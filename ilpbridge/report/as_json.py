"""A result as one JSON object."""

import json
from dataclasses import asdict
from typing import Any

from ilpbridge.assess.result import Result, RuleResult
from ilpbridge.stats.confusion import Confusion


def to_json(result: Result) -> str:
    miss = result.near_miss
    fields = {
        "clauses": result.clauses,
        "directives": result.preamble,
        "size": result.size,
        "cost": result.cost,
        "train": _confusion(result.train),
        **({"test": _confusion(result.test)} if result.test else {}),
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
                "train": _confusion(each.train),
            }
            for each in result.runners_up
        ],
        "search": result.search,
        "reproved": result.is_reproved,
        "rules": [{**_rule(rule), "optimal_for_seed": rule.is_optimal} for rule in result.rules],
        "uncovered": result.uncovered,
        "near_miss": miss and {**_rule(miss.rule), "spoilers": miss.spoilers, "set": miss.settings},
        "messages": [
            {**asdict(notice), "place": notice.place and str(notice.place)}
            for notice in result.notices
        ],
        "seconds": {"load": round(result.load_seconds, 4), "learn": round(result.learn_seconds, 4)},
    }
    return json.dumps(fields, ensure_ascii=False)


def _confusion(table: Confusion) -> dict[str, Any]:
    return {"accuracy": table.accuracy, **asdict(table)}


def _rule(rule: RuleResult) -> dict[str, Any]:
    return {"clause": rule.text, "positives": rule.positives, "negatives": rule.negatives}
