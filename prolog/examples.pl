:- module(ilp_examples,
          [ example/2, example_origin/3, as_read/4, add_example/3, store_example/3, example_count/1, number_from/1,
            clear_examples/0, offer/2, select_cases/1, set_sample/2, with_argument/4, is_unknown/1, head_matches/5,
            example_predicates/1, example_texts/2, example_lines/2, case_lines/3
          ]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(dialect).
:- use_module(notices).

/** <module> Examples, kept apart from the user's program, which cannot see them

A case is an example as written. Each is stored once, and example/2 is a view of them:

  - A fold selects its training cases and numbers them from 0, so no learner can reach a held-out one.
  - With classes, case N stands for one example for each class, from number N * Width on. Only that
    with the case's own class is positive.
  - Random negatives may follow.
*/

:- dynamic as_read/4, offered/2, class/2, sampled/2.
:- nb_setval(ilp_selected, all).

%!  as_read(?Number, ?Atom, ?Label, ?Place) is nondet.

%!  example(?Id, ?Atom) is nondet.
%!  example_origin(?Id, ?Label, ?Place) is nondet.
example(Id, Atom) :-
    example(Id, Atom, _, _).

example_origin(Id, Label, Place) :-
    example(Id, _, Label, Place).

example(Id, Atom, Label, Place) :-
    (   nonvar(Id), sampled(Id, Own)
    ->  Atom = Own, Label = neg, Place = none
    ;   offered(Position, Width)
    ->  (   var(Id) -> true ; Case is Id // Width, Index is Id mod Width ),
        (   var(Atom) -> true ; with_argument(Atom, Position, _, Written) ),
        case(Case, Written, _, Place),
        class(Index, Class),
        Id is Case * Width + Index,
        ( arg(Position, Written, Own), Own == Class -> Label = pos ; Label = neg ),
        with_argument(Written, Position, Class, Atom)
    ;   nonvar(Id)
    ->  case(Id, Atom, Label, Place)
    ;   ( case(Id, Atom, Label, Place) ; sampled(Id, Atom), Label = neg, Place = none )
    ).

case(Case, Atom, Label, Place) :-
    nb_getval(ilp_selected, Selected),
    (   Selected == all
    ->  Number = Case
    ;   var(Case)
    ->  arg(Nth, Selected, Number), Case is Nth - 1
    ;   Nth is Case + 1, arg(Nth, Selected, Number)
    ),
    as_read(Number, Atom, Label, Place).

%!  with_argument(+Atom, +Position, ?Argument, ?Changed) is semidet.
with_argument(Atom, Position, Argument, Changed) :-
    compound(Atom),
    compound_name_arguments(Atom, Name, Old),
    replaced(Position, Old, Argument, New),
    compound_name_arguments(Changed, Name, New).

replaced(Position, [First|Old], Argument, New) :-
    (   Position == 1
    ->  New = [Argument|Old]
    ;   succ(Next, Position), New = [First|More], replaced(Next, Old, Argument, More)
    ).

is_unknown(Value) :-
    ( var(Value) -> true ; Value == (?) ).

%!  offer(+Position, +Classes) is det.
%   From now on, each case is an example for each of the classes, which go in that argument.
offer(Position, Classes) :-
    (   offered(_, _)
    ->  true
    ;   length(Classes, Width),
        assertz(offered(Position, Width)),
        forall(nth0(Index, Classes, Class), assertz(class(Index, Class)))
    ).

%!  select_cases(+Numbers) is det.
%   Numbers is `all`, or a list.
select_cases(Numbers) :-
    retractall(sampled(_, _)),
    ( Numbers == all -> Selected = all ; compound_name_arguments(Selected, cases, Numbers) ),
    nb_setval(ilp_selected, Selected).

%!  set_sample(+First, +Atoms) is det.
set_sample(First, Atoms) :-
    retractall(sampled(_, _)),
    forall(nth0(Offset, Atoms, Atom), ( Id is First + Offset, assertz(sampled(Id, Atom)) )).

%!  add_example(+Label, +Atom, +Place) is det.
add_example(Label, Atom, Place) :-
    (   callable(Atom), \+ ( functor(Atom, Name, _), memberchk(Name, [:-, ',', -->]) )
    ->  store_example(Label, Atom, Place)
    ;   brief(Atom, Text),
        refuse('bad-example', Place, '`~w` is not a fact'-[Text],
               'write each example as one fact that ends in a full stop; rules belong in the background')
    ).

store_example(Label, Atom, Place) :-
    get_flag(ilp_examples, Number),
    succ(Number, Next),
    set_flag(ilp_examples, Next),
    assertz(as_read(Number, Atom, Label, Place)).

example_count(Count) :-
    get_flag(ilp_examples, Count).

%!  number_from(+Number) is det.
number_from(Number) :-
    set_flag(ilp_examples, Number).

clear_examples :-
    retractall(as_read(_, _, _, _)),
    number_from(0).

%!  head_matches(+Goal, +Slots, -Id, -Match, -Classes) is det.
%   Each solution of Match makes Goal the example with number Id, and Classes is `[]`. But if one of
%   Goal's Slots is just the class, Match gives the first example of each case, and Classes is
%   that slot's number and then all classes.
head_matches(Goal, Slots, Id, ilp_examples:Match, Classes) :-
    (   offered(Position, Width), \+ sampled(_, _),
        with_argument(Goal, Position, _, Written),
        arg(Position, Goal, Class), term_variables(Written, Others),
        nth0(Slot, Slots, Variable), Variable == Class, \+ ( member(Other, Others), Other == Class )
    ->  findall(Each, class(_, Each), [Class|More]),
        Classes = [Slot, Class|More],
        Match = ( case(Case, Written, _, _), Id is Case * Width )
    ;   Classes = [],
        Match = example(Id, Goal)
    ).

%!  example_predicates(-Pairs) is det.
%   The predicates that have examples, each with its number of background clauses.
example_predicates(Pairs) :-
    findall([Text, Count],
            ( declared(mode(head, _, Mode), _),
              functor(Mode, Name, Arity), functor(Atom, Name, Arity),
              \+ \+ example(_, Atom),
              (   current_predicate(user:Name/Arity),
                  predicate_property(user:Atom, implementation_module(user)),
                  predicate_property(user:Atom, number_of_clauses(Count))
              ->  true
              ;   Count = 0
              ),
              format(atom(Text), '~q/~d', [Name, Arity])
            ),
            Pairs).

%!  example_texts(+Ids, -Described) is det.
example_texts(Ids, Described) :-
    findall([Text, Place],
            ( member(Id, Ids), example(Id, Atom, _, Place), with_output_to(atom(Text), write_example(Atom)) ),
            Described).

%!  example_lines(+Ids, -Text) is det.
%   Many examples cross the pipe much faster as one text.
example_lines(Ids, Text) :-
    with_output_to(atom(Text), forall(( member(Id, Ids), example(Id, Atom) ), ( write_example(Atom), nl ))).

%!  case_lines(+Cases, +Hidden, -Text) is det.
%   With `_` for argument number Hidden, if that is not 0.
case_lines(Cases, Hidden, Text) :-
    with_output_to(atom(Text), \+ write_cases(Cases, Hidden)).

write_cases(Cases, Hidden) :-
    member(Case, Cases),
    case(Case, Written, _, _),
    ( Hidden > 0 -> with_argument(Written, Hidden, _, Atom) ; Atom = Written ),
    write_example(Atom), nl,
    fail.

write_example(Atom) :-
    ( ground(Atom) -> true ; numbervars(Atom, 0, _, [singletons(true)]) ),
    write_term(Atom, [quoted(true), numbervars(true), spacing(next_argument)]).
