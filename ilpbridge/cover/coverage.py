"""The one interface by which learners ask what a clause covers."""

import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits, keys, meter
from ilpbridge.cover.answers import Answers
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.canonical import new_scratch
from ilpbridge.cover.jit import IntRows, Longs
from ilpbridge.cover.join import MEMO_SLOTS, Prover
from ilpbridge.cover.lanes import own_zeros
from ilpbridge.cover.parts import Engine, cover_body
from ilpbridge.cover.plan import MAX_BODY, new_plan
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.logic.modes import OUTPUT, Head, Relation
from ilpbridge.logic.terms import Term
from ilpbridge.memory import room
from ilpbridge.task.examples import head_rows
from ilpbridge.task.task import Task

MAX_LITERALS = 20_000
_PART_BYTES = 384 << 20
_LEAST_PARTS, _MAX_PARTS = 1 << 8, 1 << 20
_WORK_PER_INFERENCE = 3
_WORK_PER_REQUEST = 5000


class Proof(NamedTuple):
    """What Prolog made of some examples, and whether it cut off a recursion to do so."""

    proved: Bits
    undecided: Bits
    looped: bool


class Coverage:
    """Coverage of the examples numbered from 0, given whether each is positive.

    Search kernels use `engine` directly, and call `finish` afterwards. `tick` is
    called now and then during long work, and may raise to end it. If `only` some
    relations will be asked about, each with so many sets of constants, the others are not listed.
    `answers` may be those of another coverage of the same background.
    """

    def __init__(
        self,
        task: Task,
        labels: NDArray[np.bool_],
        *,
        by_prolog: bool,
        tick: Callable[[], None],
        only: Mapping[Relation, int] | None = None,
        answers: Answers | None = None,
    ) -> None:
        self.prolog, self.language, self._tick = task.prolog, task.language, tick
        # With no cycle, its arrays and Prolog go as soon as a run is done with them.
        self.meter = meter.Meter(partial(Coverage._serve, weakref.proxy(self)))
        self.answers = answers or Answers(
            self.prolog, self.language, by_prolog=by_prolog, only=only
        )
        self.ran_out_of_room = False
        self.generation = 0  # how often the cache of parts has been emptied
        self._by_prolog = by_prolog
        self._charged = self.prolog.inferences
        self._heads = {head.mode.relation: head for head in self.language.heads}

        n_columns = self.language.n_columns
        slots = np.full((len(labels), n_columns), -1, dtype=np.int32)
        fitting: dict[Head, NDArray[np.bool_]] = {}
        outputs = np.zeros(n_columns, dtype=np.int64)
        for head in self.language.heads:
            rows = head_rows(self.prolog, head.mode.relation, len(labels))
            slots[rows[:, 0], head.first_column : head.columns.stop] = rows[:, 1:]
            fitting[head] = np.zeros_like(labels)
            fitting[head][rows[:, 0]] = True
            for bit, slot in enumerate(head.mode.slots(OUTPUT)):
                outputs[head.first_column + slot] = 1 << bit
        self.answers.fetch_numbers()
        self._given = labels, slots, fitting, outputs
        self._take(slice(None))

    @contextmanager
    def narrowed(self, examples: Longs) -> Iterator[None]:
        """For a while there are only these examples, in rising order, and numbered anew."""
        self._take(examples)
        try:
            yield
        finally:
            self._take(slice(None))

    def _take(self, examples: Longs | slice) -> None:
        """Begin with an empty cache of parts. `ids` are Prolog's numbers for the examples."""
        labels, slots, fitting, outputs = self._given
        self.ids, self.slots = np.arange(len(labels))[examples], slots[examples]
        self.positives, self.negatives = bits.pack(labels[examples]), bits.pack(~labels[examples])
        self.examples_of = {head: bits.pack(fits[examples]) for head, fits in fitting.items()}
        self.n_words = len(self.positives)
        self._matches: dict[Literal, Bits] = {}
        n_columns, arity = self.language.n_columns, self.language.max_arity
        n_parts = min(_MAX_PARTS, max(_LEAST_PARTS, room(_PART_BYTES) // (16 * self.n_words)))
        longest_code = MAX_BODY * (arity + 1)
        self.engine = Engine(
            prover=Prover(
                tables=self.answers.tables,
                plan=new_plan(n_columns, arity),
                slots=self.slots,
                memo=own_zeros(np.int64, 2 * MEMO_SLOTS + 1),
                todo=own_zeros(np.int64, self.n_words),
                meter=self.meter.registers,
            ),
            outputs=outputs,
            negatives=self.negatives,
            keys=keys.new_keys(room(1 << 25)),
            entries=np.zeros(n_parts, dtype=np.int32),
            bits=np.zeros((2 * n_parts, self.n_words), dtype=np.int64),
            scratch=new_scratch(n_columns + longest_code),
            names=np.zeros(n_columns + MAX_LITERALS * arity, dtype=np.int32),
            code=np.zeros(longest_code, dtype=np.int32),
            canonical=np.zeros(longest_code, dtype=np.int32),
        )

    def nothing(self) -> Bits:
        return np.zeros(self.n_words, dtype=np.int64)

    def matching(self, head: Literal) -> Bits:
        """The examples that fit a head's constants and repeated variables."""
        if head not in self._matches:
            own = self._heads[head.relation]
            fits = self.examples_of[own]
            if self._by_prolog:  # examples may hold variables
                fits = self.prove([Clause(head)], fits)[0].proved
            else:
                for column, arg in zip(own.columns, head.args, strict=True):
                    if arg != column:
                        wanted = ~arg if arg < 0 else self.slots[:, arg]
                        fits = fits & bits.pack(self.slots[:, column] == wanted)
            self._matches[head] = fits
        return self._matches[head]

    def cover(self, clause: Clause, mask: Bits) -> Bits:
        """The examples of `mask` that a clause covers. Undecided ones count against it."""
        if not self.is_tabled(clause):
            return self.at_worst(self.prove([clause], mask)[0])
        covered = self.nothing()
        order = np.arange(len(clause.body), dtype=np.int32)
        mask = mask & self.matching(clause.head)
        self.make_room()
        cover_body(self.engine, self.encode(clause.body), order, mask, covered)
        return covered if self.finish() else self.at_worst(self.prove([clause], mask)[0])

    def is_tabled(self, clause: Clause) -> bool:
        """Whether the clause's parts are independent of each other and of the theory."""
        return (
            not self._by_prolog
            and clause.head.relation in self._heads
            and not any(
                relation.index < 0 or relation.traits & {"recursive", "stateful"}
                for relation, _ in clause.body
            )
        )

    def prove(
        self, clauses: Sequence[Clause], mask: Bits, context: Sequence[Clause] | None = None
    ) -> list[Proof]:
        """The Prolog route. With a `context`, it and each clause answer recursive calls."""
        theory = "none" if context is None else [clause.code for clause in context]
        codes = [clause.code for clause in clauses]
        return [self._proof(*each) for each in self.ask("prove", codes, theory, self._ids(mask))]

    def prove_together(self, theory: Sequence[Clause], mask: Bits) -> Proof:
        codes = [clause.code for clause in theory]
        return self._proof(*self.ask("prove_theory", codes, self._ids(mask), "trial")[0])

    def _proof(self, proved: list[int], undecided: list[int], looped: str) -> Proof:
        sets = (self.ids.searchsorted(ids) for ids in (proved, undecided))
        sure, unsure = (bits.from_members(each, self.n_words) for each in sets)
        return Proof(sure, unsure, looped == "true")

    def _ids(self, mask: Bits) -> list[int]:
        return self.ids[np.flatnonzero(bits.unpack(mask))].tolist()

    def at_worst(self, proof: Proof) -> Bits:
        return proof.proved | (proof.undecided & self.negatives)

    def bindings(self, clause: Clause, variables: Sequence[int], mask: Bits) -> IntRows:
        """Rows of an example and the variables' ids, for every way to prove it."""
        cells = self.ask("bindings", clause.code, variables, self._ids(mask))
        rows = np.array(cells, dtype=np.int32).reshape(-1, 1 + len(variables))
        rows[:, 0] = self.ids.searchsorted(rows[:, 0])
        return rows

    def ask(self, name: str, *args: Term) -> Any:
        """Ask Prolog, and count its work against the budget."""
        self._tick()
        return self.counted(self.prolog.ask(name, *args))

    def counted(self, answer: Any) -> Any:
        """An answer that has just come from Prolog, once its work is counted."""
        self.answers.fetch_numbers()
        self._charge()
        return answer

    def _charge(self) -> None:
        inferences, self._charged = self.prolog.inferences - self._charged, self.prolog.inferences
        self.meter.spend(_WORK_PER_REQUEST + _WORK_PER_INFERENCE * inferences)

    def encode(self, body: Sequence[Literal]) -> IntRows:
        """A row for each literal: its relation, its arguments, and -1 to fill the row."""
        padding = [-1] * self.language.max_arity
        rows = [[relation.index, *args, *padding[len(args) :]] for relation, args in body]
        return np.array(rows, dtype=np.int32).reshape(len(body), 1 + len(padding))

    def literals(self, rows: IntRows) -> tuple[Literal, ...]:
        """The inverse of `encode`."""
        relations = self.language.relations
        return tuple(
            Literal(relations[index], tuple(args[: len(relations[index].types)]))
            for index, *args in rows.tolist()
        )

    def decode(self, code: Sequence[int]) -> tuple[Literal, ...]:
        body, position = [], 0
        while position < len(code):
            relation = self.language.relations[code[position]]
            start, position = position + 1, position + 1 + len(relation.types)
            body.append(Literal(relation, tuple(code[start:position])))
        return tuple(body)

    def body_of(self, part: int) -> tuple[Literal, ...]:
        return self.decode(keys.key_at(self.engine.keys, self.engine.entries[part]))

    def make_room(self) -> None:
        """Empty any cache that is over half full. Parts' numbers do not outlast this."""
        engine, was_full = self.engine, self.meter.registers[meter.HALT] == meter.FULL
        if was_full or self.answers.fullness > 0.5:
            self.answers.clear()
        if (
            was_full
            or max(engine.entries[0] / len(engine.entries), keys.fullness(engine.keys)) > 0.5
        ):
            keys.clear(engine.keys)
            engine.entries[0] = 0
            self.generation += 1
        self.meter.registers[meter.HALT] = 0

    def finish(self) -> bool:
        """After a kernel: raise what stopped it, or return False if it ran out of room."""
        try:
            self.meter.check()
        except BaseException:
            self.answers.clear()  # its pending calls will not be answered
            raise
        is_full = bool(self.meter.registers[meter.HALT] == meter.FULL)
        self.ran_out_of_room |= is_full
        return not is_full

    def _serve(self, request: int, part: int) -> None:
        self._tick()
        if request == meter.ANSWER:
            self.answers.fetch_misses(self.meter.registers)
            self._charge()
        elif request == meter.PROVE:
            todo, body = self.engine.prover.todo, self.body_of(part)
            used = {arg for literal in body for arg in literal.args}
            head = max(
                (head for head, own in self.examples_of.items() if not (todo & ~own).any()),
                key=lambda head: len(used.intersection(head.columns)),
            )
            clause = Clause(Literal(head.mode.relation, tuple(head.columns)), body)
            (proof,) = self.prove([clause], todo)
            self.engine.bits[2 * part] |= todo & ~proof.undecided
            self.engine.bits[2 * part + 1] |= proof.proved | proof.undecided
