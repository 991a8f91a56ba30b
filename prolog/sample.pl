:- module(ilp_sample, [type_values/2, slot_values/3, set_random_examples/2, add_negatives/2]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(examples).
:- use_module(guard).
:- use_module(intern).
:- use_module(modes).

/** <module> Random atoms, which stand in for negatives when there are none */

%!  type_values(+Type, -Ids) is det.
%   The terms that the type's own predicate lists, or none if it lists none.
type_values(Type, Ids) :-
    Goal =.. [Type, Value],
    ( current_predicate(user:Type/1) -> listed(Value, Goal, Ids) ; Ids = [] ).

%!  slot_values(+Template, +Slot, -Ids) is det.
%   The terms that a goal lists in one slot, if it lists its answers.
slot_values(Template, Slot, Ids) :-
    template(Template, Slots, Goal),
    nth1(Slot, Slots, Value),
    listed(Value, Goal, Ids).

listed(Value, Goal, '$ints'(Ids)) :-
    (   bounded(findall(Value, limit(100 000, user:Goal), Values), 1 000 000, true),
        ground(Values)
    ->  term_ids(Values, Ids, [])
    ;   Ids = []
    ).

%!  set_random_examples(+First, +Atoms) is det.
%   Each atom is a template and its slots' ids. They replace any earlier sample.
set_random_examples(First, Rows) :-
    maplist(row_atom, Rows, Atoms),
    set_sample(First, Atoms).

%!  add_negatives(+Atoms, +Place) is det.
add_negatives(Rows, Place) :-
    forall(( member(Row, Rows), row_atom(Row, Atom) ), add_example(neg, Atom, Place)).

row_atom([Template|Ids], Atom) :-
    template(Template, Slots, Atom),
    maplist(id_term, Ids, Slots).
