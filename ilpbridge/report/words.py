"""What the terminal and the pages say alike of a result."""

from ilpbridge.assess.result import ModelResult, Result, RuleResult
from ilpbridge.stats.confusion import BINARY, Confusion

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


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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


def vote_counts(rule: RuleResult) -> str:
    if rule.is_estimate:
        return f"{rule.strength}; {count(rule.positives, 'example')}"
    return f"{rule.strength}; {rule.positives:,} right, {rule.negatives:,} wrong"


def confusion_rows(confusion: Confusion) -> tuple[list[str], list[tuple[str, list[int]]]]:
    """A column for each actual class, and a labelled row for each predicted one."""
    names = confusion.classes
    rows = ("not covered", "covered") if names == BINARY else [f"predicted {n}" for n in names]
    order = [1, 0] if confusion.is_binary else range(len(names))
    return [names[actual] for actual in order], [
        (rows[predicted], [confusion.counts[actual][predicted] for actual in order])
        for predicted in order
    ]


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
