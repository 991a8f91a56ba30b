"""The page of a study of gene function."""

from ilpbridge.bio.function.result import Function
from ilpbridge.report import function as words
from ilpbridge.report.page.render import filled

_MOST_RULES, _MOST_PREDICTIONS = 200, 2000  # of each level


def function_page(found: Function) -> str:
    """A level shows its surest predictions, and its first rules and any others behind those."""
    levels = []
    for level in found.levels:
        made = sorted(level.predictions, key=lambda x: -x.estimated_accuracy)[:_MOST_PREDICTIONS]
        wanted = {each.name for each in level.rules[:_MOST_RULES]} | {x.rule.name for x in made}
        levels.append((level, made, [each for each in level.rules if each.name in wanted]))
    return filled("function", found, [], found=found, words=words, levels=levels)
