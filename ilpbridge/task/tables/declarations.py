"""The main file of a task made from tables: settings, modes and English, commented for editing."""

from collections.abc import Iterator
from pathlib import Path

from ilpbridge.logic.terms import encode
from ilpbridge.task.tables.facts import comment
from ilpbridge.task.tables.names import words
from ilpbridge.task.tables.schema import Column, Schema, TableSchema
from ilpbridge.task.tables.text import constant

FACTS_FILE = "facts.pl"
_BACK_RECALL = 20
_MAX_DEPTH = 2
_LEGEND = """
% What rules may say. `+type` is a value that the rule already has, `-type` a new one, and
% `#type` a constant. Delete a mode to keep it out of rules. A new one needs a determination.
"""


def main_file(schema: Schema, background: list[Path]) -> str:
    what = f"the column {schema.target}" if schema.target else "the rows"
    head = _head_arguments(schema)
    target = f"{encode(schema.predicate)}/{len(head)}"
    parts = [
        comment(f"Learn {what} of the table {schema.table}."),
        f"\n:- modeh(1, {encode(schema.predicate)}({', '.join(head)})).\n",
        *_settings(schema),
        _LEGEND,
    ]
    used: dict[str, None] = {}
    for table in schema.tables[schema.target is None :]:
        parts.append("\n" + comment(table.name))
        for indicator, mode, is_used in _modes(table):
            parts.append(f"{'' if is_used else '% '}:- modeb({mode}).\n")
            used |= {indicator: None} if is_used else {}
    parts += ["\n", *(f":- determination({target}, {each}).\n" for each in used)]
    parts += ["\n% How each predicate reads in English.\n", *_english(schema)]
    parts.append(f"\n% The cells of the tables.\n:- [{encode(FACTS_FILE)}].\n")
    if background:
        files = ", ".join(encode(str(path)) for path in background)
        parts.append("\n% Rules on top. Their predicates get modes, if they declare none.\n")
        parts.append(f":- [{files}].\n:- set(infer_modes, [{files}]).\n")
    return "".join(parts)


def _head_arguments(schema: Schema) -> list[str]:
    main = schema.main
    if schema.target is None:
        return [("+" if each.parent else "#") + encode(each.type) for each in main.columns]
    return [f"+{encode(main.type)}", *([] if schema.is_binary else ["#class"])]


def _settings(schema: Schema) -> Iterator[str]:
    if not schema.is_binary:
        yield "\n% Rules are learned for each class, which is the second argument.\n"
        yield ":- set(dependent, 2).\n"
        yield f":- set(classes, [{', '.join(map(constant, schema.classes))}]).\n"
    if schema.is_positive_only:
        yield "\n% There are no negatives. To sample some, five for each positive:\n"
        yield "% :- set(closed_world, 5).\n"
    depth = min(schema.depth, _MAX_DEPTH)
    yield "\n% A rule may cover some negatives, if it pays for them.\n:- set(noise, inf).\n"
    yield "% The most literals in a rule, with its head. Comparing a number takes two.\n"
    yield ":- set(clauselength, 6).\n"
    yield "% The longest chain of literals from the head.\n"
    yield f":- set(i, {depth + 2}).\n"


def _modes(table: TableSchema) -> Iterator[tuple[str, str, bool]]:
    """Each mode's predicate, its recall and goal, and whether it is in use."""
    row, recall = encode(table.type), "1" if table.is_unique else "*"
    if table.predicate:
        yield f"{encode(table.predicate)}/1", f"1, {encode(table.predicate)}(+{row})", True
    for column in table.columns:
        name, value, is_used = encode(column.predicate), encode(column.type), column.use != "none"
        if column.kind == "link":
            directions = ((recall, f"+{row}", f"-{value}"), (_BACK_RECALL, f"-{row}", f"+{value}"))
            for count, *pair in directions:
                arguments = ", ".join(reversed(pair) if column.is_reversed else pair)
                yield f"{name}/2", f"{count}, {name}({arguments})", is_used
            if column.is_named:
                yield f"{name}/2", f"{recall}, {name}(+{row}, #{value})", is_used
        elif column.kind == "text" or column.use == "constant":
            yield f"{name}/2", f"{recall}, {name}(+{row}, #{value})", is_used
        else:
            yield f"{name}/2", f"{recall}, {name}(+{row}, -{value})", is_used
            for operator in (">=", "=<"):
                yield f"({operator})/2", f"1, +{value} {operator} #{value}", is_used
        if column.text_predicate:
            name = encode(column.text_predicate)
            yield f"{name}/2", f"{recall}, {name}(+{row}, #{value})", is_used


def _template(name: str, variables: str, *phrase: str) -> str:
    return f"english({encode(name)}({variables}), [{', '.join(phrase)}]).\n"


def _english(schema: Schema) -> Iterator[str]:
    if schema.target is not None:
        start = ("the", encode(schema.target), "of", "Row", "is")
        if schema.is_binary:
            yield _template(schema.predicate, "Row", *start, constant(schema.classes[1]))
        else:
            yield _template(schema.predicate, "Row, Class", *start, "Class")
    for table in schema.tables[schema.target is None :]:
        if table.predicate:
            yield _template(table.predicate, "Row", "Row", "is", "in", encode(table.name))
        for column in table.columns:
            yield from _column_english(table, column)


def _column_english(table: TableSchema, column: Column) -> Iterator[str]:
    if column.is_reversed:
        noun = encode(" ".join(words(table.type)))
        yield _template(column.predicate, "Owner, Row", "Owner", "has", "the", noun, "Row")
    elif column.kind == "link" and not table.is_unique:
        phrase = ("Row", "is", "paired", "with", "Other", "in", encode(table.name))
        yield _template(column.predicate, "Row, Other", *phrase)
    else:
        noun = encode(column.name)
        if column.kind == "link":
            noun = encode(" ".join(words(column.predicate.removeprefix("has_"))))
        phrase_start = (
            ("the", noun, "of", "Row", "is") if table.is_unique else ("Row", "has", "the", noun)
        )
        for name in filter(None, (column.predicate, column.text_predicate)):
            yield _template(name, "Row, Value", *phrase_start, "Value")
