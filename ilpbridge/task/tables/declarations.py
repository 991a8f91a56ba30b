"""The main file of a task made from tables: settings, modes and English, commented for editing."""

from collections.abc import Iterator

from ilpbridge.logic.modes import CONSTANT, INPUT, OUTPUT
from ilpbridge.logic.terms import encode
from ilpbridge.task.mode_text import (
    BACK_RECALL,
    COMPARISONS,
    LEGEND,
    PARTS_RECALL,
    Key,
    Marked,
    determination_line,
    infer_modes_line,
    mode_line,
)
from ilpbridge.task.tables.facts import comment
from ilpbridge.task.tables.names import words
from ilpbridge.task.tables.schema import Column, Schema, TableSchema
from ilpbridge.task.tables.target import is_yes, truth
from ilpbridge.task.tables.text import constant
from ilpbridge.task.targets import KINDS

FACTS_FILE = "facts.pl"
_ADJECTIVES = ("ed", "ive", "ic", "ous", "ble")  # their endings
_MAX_DEPTH = 2

Mode = tuple[int | str, str, list[Marked]]  # its recall, name and arguments


def main_file(schema: Schema) -> str:
    what = f"the column {schema.target}" if schema.target else "the rows"
    head = _head_arguments(schema)
    parts = [
        comment(f"Learn {what} of the table {schema.table}."),
        "\n" + mode_line("modeh", 1, schema.predicate, head),
        *_settings(schema),
        LEGEND,
    ]
    used: list[Key] = []
    for table in schema.described:
        parts.append("\n" + comment(table.name))
        for (recall, name, arguments), is_used in _modes(table, schema):
            parts.append(("" if is_used else "% ") + mode_line("modeb", recall, name, arguments))
            used += [(name, len(arguments))] * is_used
    target = (schema.predicate, len(head))
    parts += ["\n", *(determination_line(target, each) for each in dict.fromkeys(used))]
    parts += ["\n% How each predicate reads in English.\n", *_english(schema)]
    parts.append(f"\n% The cells of the tables.\n:- [{encode(FACTS_FILE)}].\n")
    if schema.background:
        parts.append(f"\n% Rules on top.\n:- {encode(schema.background)}.\n")
        parts.append(infer_modes_line(schema.background))
    return "".join(parts)


def _head_arguments(schema: Schema) -> list[Marked]:
    main = schema.main
    if schema.target is None:
        return [(INPUT if each.parent else CONSTANT, each.type) for each in main.columns]
    value = "value" if schema.kind == "number" else "class"
    return [(INPUT, main.type), *([] if schema.is_binary else [(CONSTANT, value)])]


def _settings(schema: Schema) -> Iterator[str]:
    if schema.kind != "class":
        tree_type = next(name for name, kind in KINDS.items() if kind == schema.kind)
        yield "\n% The second argument is to be predicted.\n:- set(dependent, 2).\n"
        yield f":- set(tree_type, {tree_type}).\n"
        if schema.links:
            yield f":- set(hierarchy, {schema.link_predicate}).\n"
    elif not schema.is_binary:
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


def _modes(table: TableSchema, schema: Schema) -> Iterator[tuple[Mode, bool]]:
    """Each with whether it is in use."""
    if table.predicate:
        yield (1, table.predicate, [(INPUT, table.type)]), True
    for column in table.columns:
        for mode in _column_modes(table, column, schema):
            yield mode, column.use != "none"


def _column_modes(table: TableSchema, column: Column, schema: Schema) -> Iterator[Mode]:
    recall: int | str = 1 if table.is_unique else "*"

    def mode(count: int | str, signs: str, name: str = column.predicate) -> Mode:
        arguments = list(zip(signs, (table.type, column.type), strict=True))
        return count, name, arguments[::-1] if column.is_reversed else arguments

    if column.kind == "link":
        order = [each.name for each in schema.tables]
        is_outward = order.index(str(column.parent)) < order.index(table.name)
        yield mode(recall, INPUT + OUTPUT)
        yield mode(PARTS_RECALL if is_outward else BACK_RECALL, OUTPUT + INPUT)
    elif column.kind == "number" and column.use != "constant":
        yield mode(recall, INPUT + OUTPUT)
        for name in COMPARISONS:
            yield 1, name, [(INPUT, column.type), (CONSTANT, column.type)]
    if column.kind == "text" or column.use == "constant" or column.is_named:
        yield mode(recall, INPUT + CONSTANT)
    if column.text_predicate:
        yield mode(recall, INPUT + CONSTANT, column.text_predicate)


def _template(name: str, variables: str, *phrase: str) -> str:
    return f"english({encode(name)}({variables}), [{', '.join(phrase)}]).\n"


def _noun(name: str) -> str:
    """`Order date?` within a sentence. `pH` and `ZIP` keep their capitals."""
    own = name.rstrip("?: ").split() or [name]
    return " ".join(word.lower() if word.istitle() and len(word) > 1 else word for word in own)


def _english(schema: Schema) -> Iterator[str]:
    if schema.target is not None:
        noun = _noun(schema.target)
        start = ("the", encode(noun), "of", "Row", "is")
        if schema.is_binary and is_yes(schema.classes[1]) and noun.lower().endswith(_ADJECTIVES):
            yield _template(schema.predicate, "Row", "Row", "is", encode(noun))
        elif schema.is_binary:
            yield _template(schema.predicate, "Row", *start, constant(schema.classes[1]))
        else:
            yield _template(schema.predicate, "Row, Class", *start, "Class")
    for table in schema.described:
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
        noun = _noun(column.name)
        if column.kind == "link":
            noun = " ".join(words(column.predicate.removeprefix("has_")))
        elif column.date_order:
            noun += " date" * ("date" not in words(noun))
        elif table.is_unique and noun.lower().endswith(_ADJECTIVES):
            for value in (each for each in column.seen or () if truth(each) is not None):
                said = encode(noun if is_yes(value) else f"not {noun}")
                yield _template(column.predicate, f"Row, {constant(value)}", "Row", "is", said)
        start = ["the", encode(noun), "of", "Row", "is"]
        if not table.is_unique or (column.parent and column.predicate == f"has_{column.type}"):
            start = ["Row", "has", "the", encode(noun)]
        for name in filter(None, (column.predicate, column.text_predicate)):
            yield _template(name, "Row, Value", *start, "Value")
