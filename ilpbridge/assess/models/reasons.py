"""Why a model predicts what it does for one example."""

from dataclasses import replace

import numpy as np

from ilpbridge.assess.covers import Flags
from ilpbridge.assess.decision import Numbers, class_names
from ilpbridge.assess.explanation import Explanation, Prediction, Reason, explain
from ilpbridge.assess.models.values import conclusion
from ilpbridge.assess.models.voting import tally
from ilpbridge.assess.models.wording import worded
from ilpbridge.learn.model import Model
from ilpbridge.task.task import Task

MOST_REASONS = 5


def explain_model(task: Task, model: Model, example: str) -> Explanation:
    """Its `rules` are the queries of the rules that bear most on the prediction."""
    asked: dict[int, Explanation] = {}

    def holds(query: int, _: Numbers) -> Flags:
        if query not in asked:
            asked[query] = explain(task, [model.queries[query]], example)
        return np.array([asked[query].rules[0].verdict == "covered"])

    found = tally(model, holds, 1)
    met = [number for number, cases in enumerate(found.members) if len(cases)]
    strongest = sorted(met, key=lambda number: -np.ptp(model.votes[number].outputs))[:MOST_REASONS]
    votes = [model.votes[number] for number in strongest]
    reasons = [
        Reason(1 + number, rule.text, rule.english, rule.strength)
        for number, rule in zip(strongest, worded(task, model, votes), strict=True)
    ]
    names, chosen = class_names(task), int(found.sums[0].argmax())
    outputs, predicted = dict(zip(names, found.outputs[0].tolist(), strict=False)), names[chosen]
    explained = explain(task, [], example)
    if task.train.kind != "class":
        answer = conclusion(task.train, found.outputs[0].tolist())
        predicted = f"[{', '.join(answer)}]" if isinstance(answer, tuple) else f"{answer:.6g}"
        explained = replace(explained, labels=())
    queries = list(dict.fromkeys(abs(each) - 1 for vote in votes for each in vote.conditions))
    share = model.similarity.share if model.similarity else 0.0
    return replace(
        explained,
        verdict="covered" if task.settings.dependent or chosen else "failed",
        cause="",
        rules=tuple(replace(asked[query].rules[0], english="") for query in queries),
        background=None,
        prediction=Prediction(predicted, outputs, len(met), tuple(reasons), share),
    )
