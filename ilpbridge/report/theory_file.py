"""A theory as a Prolog file, which plain SWI-Prolog loads beside the background."""

from ilpbridge.assess.result import Result

FORMAT_VERSION = 1


def to_prolog(result: Result) -> str:
    train = result.train
    lines = [
        f"% ilpbridge theory, format {FORMAT_VERSION}",
        f"% Status: {result.status}. Covers {train.tp} of {train.tp + train.fn} positives"
        f" and {train.fp} of {train.fp + train.tn} negatives.",
        ":- encoding(utf8).",
        *result.preamble,
    ]
    for rule in result.rules:
        lines += ["", f"% {rule.positives} positive, {rule.negatives} negative", rule.laid_out]
    return "\n".join([*lines, ""])
