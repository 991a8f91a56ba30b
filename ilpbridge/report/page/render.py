"""Filling the templates. Everything is escaped but the plots, which hold no text from a task."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ilpbridge.assess.patterns import Associations, Patterns
from ilpbridge.assess.predict import Predictions
from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.result import Result, RuleResult
from ilpbridge.assess.validation import Validation, ValueValidation
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.report import patterns, tree
from ilpbridge.report.page import examples, plots, repeat
from ilpbridge.report.tables import records
from ilpbridge.report.validation import MEASURES, TESTS, measure_rows
from ilpbridge.report.words import claim, combination, confusion_rows, count, vote_counts
from ilpbridge.stats.confusion import BINARY, Confusion
from ilpbridge.stats.fit import Fit
from ilpbridge.stats.metrics import proportion

_MOST_RECURRING = 30


class Run(Protocol):
    @property
    def recipe(self) -> Recipe: ...

    @property
    def notices(self) -> list[Diagnostic]: ...


def learning_page(result: Result, train: Predictions | None, test: Predictions | None) -> str:
    """Without the predictions, the page has the result's own counts but no lists or plots."""
    assert isinstance(result.train, Confusion)
    plotted, otherwise = test or train, result.about.get("otherwise", [1])
    return filled(
        "learn",
        result,
        result.rules,
        result=result,
        covered=train and examples.covered(train),
        uncovered=examples.uncovered(train) if train else examples.plain(result.uncovered),
        mistaken=test and examples.mistaken(test),
        plots=plots.plots(plotted) if plotted and result.rules else [],
        plotted=plotted and plotted.confusion,
        plotted_on="test" if test else "training",
        default_class=result.train.classes[np.argmax(otherwise) if result.about["classes"] else 0],
    )


def validation_page(found: Validation) -> str:
    recurring = found.recurring
    return filled(
        "cv",
        found,
        [each.rule for each in recurring],
        found=found,
        measures=list(measure_rows(found)),
        recurring=recurring[:_MOST_RECURRING],
        n_rules=len(recurring),
        n_steady=sum(2 * each.n_folds > len(found.folds) for each in recurring),
        claims=Counter((fold.status, claim(fold)) for fold in found.folds).most_common(),
        mistaken=examples.mistaken(found.held_out),
        plots=plots.plots(found.held_out) if recurring else [],
    )


def values_page(run: Result | ValueValidation) -> str:
    """For a number, or classes from a hierarchy."""
    fits: list[tuple[str, Confusion | Fit | None]]
    if isinstance(run, Result):
        verb, results, title = "learn", [run], count(run.n_rules, "rule")
        fits = [("Test", run.test), ("Training", run.train)]
        noted = [(vote_counts(rule), rule) for rule in run.rules]
        about_rules = combination(run.model) if run.model else ""
    else:
        verb, results, title = "cv", run.folds, "Cross-validation"
        fits = [("Held-out", run.fit), *((f"Fold {n}", x.test) for n, x in enumerate(results, 1))]
        noted = [(f"in {count(n, 'fold')}", rule) for rule, n in run.recurring[:_MOST_RECURRING]]
        about_rules = "Those that the most folds learned, each as the first of them has it."
    return filled(
        verb,
        run,
        [rule for _, rule in noted],
        "values",
        result=results[0] if verb == "learn" else None,
        title=title,
        fits=[(name, fit) for name, fit in fits if fit],
        noted=noted,
        about_rules=about_rules,
        claims=dict.fromkeys((each.status, claim(each)) for each in results),
    )


def mining_page(found: Patterns, rules: Associations | None) -> str:
    return filled(
        "mine",
        found,
        [],
        found=found,
        levels=patterns.levels(found),
        shown=records(found.head(patterns.MOST_SHOWN).columns()),
        associations=rules,
        shown_rules=records(rules.head(patterns.MOST_SHOWN).columns()) if rules else [],
        completeness=patterns.claim(found),
    )


def filled(
    verb: str,
    run: Run,
    rules: list[RuleResult],
    page_name: str = "",
    **values: Any,
) -> str:
    recipe = run.recipe
    task = Path(recipe.options.get("task", "")).name
    heads = (rule.literals[0].removeprefix("-(") for rule in rules if rule.positives)
    head = next((each.partition("(")[0] for each in heads), task)
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "count": count,
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "shortened": _shortened,
        "shown": repeat.shown,
        "with_code": _with_code,
    }
    environment.globals |= {
        "claim": claim,
        "combination": combination,
        "commonest_mistakes": _commonest_mistakes,
        "confusion_rows": confusion_rows,
        "proportion": proportion,
        "tree": tree,
        "BINARY": BINARY,
        "MEASURES": MEASURES,
        "MOST_CLASSES": plots.MOST_CLASSES,
        "MOST_LISTED": examples.MOST_LISTED,
        "TESTS": TESTS,
    }
    page = environment.get_template(f"{page_name or verb}.html").render(
        values,
        task=task,
        subject=recipe.options.get("target", head),
        notices=list(map(_placed, run.notices)),
        recipe=recipe,
        command=repeat.command(verb, recipe),
        settings={name: repeat.setting_text(own) for name, own in recipe.settings.items()},
    )
    return page.encode(errors="replace").decode()  # a file's name need not be Unicode


def _shortened(text: str, most: int = 200) -> str:
    """Long names tend to differ at their ends, so the middle goes."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def _with_code(message: str) -> Markup:
    """A message, with what it has in backticks set as code."""
    parts = enumerate(re.split(r"`([^`]*)`", message))
    return Markup().join(Markup("<code>%s</code>") % x if n % 2 else x for n, x in parts)


def _placed(notice: Diagnostic) -> Diagnostic:
    place = notice.place
    return replace(notice, place=place and replace(place, path=Path(repeat.shown(place.path))))


def _commonest_mistakes(table: Confusion) -> list[tuple[str, str, int]]:
    """The actual class, the predicted one, and how often."""
    cells = [
        (table.classes[actual], table.classes[predicted], n)
        for actual, row in enumerate(table.counts)
        for predicted, n in enumerate(row)
        if n and actual != predicted
    ]
    return sorted(cells, key=lambda cell: -cell[2])
