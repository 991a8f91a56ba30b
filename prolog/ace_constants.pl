:- module(ilp_ace_constants,
          [generated/5, add_generator/5, add_discretized/1, discretized_values/2, generate_constants/2]).
:- set_module(base(system)).
:- use_module(library(apply), [foldl/4, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [list_to_set/2, member/2, nth0/3]).
:- use_module(library(occurs), [sub_var/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module(ace_cases).
:- use_module(ace_settings).
:- use_module(ace_slots).
:- use_module(examples).
:- use_module(guard).
:- use_module(modes).
:- use_module(notices).

/** <module> The constants that ACE's modes list or generate

Generators and discretisation see only the cases that are selected, so they are run for each fold.
*/

:- dynamic generator/2, to_discretize/3, thresholds/3.

%!  generated(+Written, +Place, -Test, -Slots, -Source) is det.
%   Slots are for the variables of Test that a generator fills.
generated(Written, Place, Test, Slots, source(Cases, Each, Variables, Generator)) :-
    (   nonvar(Written), Written = #(How, Test)
    ->  (   nonvar(How), How = Counted:Generator, callable(Generator), counts(Counted, Cases, Each, Filled)
        ->  term_variables(Filled, Variables)
        ;   refuse('bad-mode', Place, 'this is not a way to generate constants',
                   'write it as in `rmode(#(10*5*C: charge(_, C), +X < C)).`')
        )
    ;   Test = Written, Cases = infinite, Each = infinite, Variables = [], Generator = true
    ),
    maplist(generated_slot, Variables, Slots).

counts(Counted, Cases, Each, Filled) :-
    (   nonvar(Counted), Counted = Some*Several*Filled
    ->  maplist(count, [Some, Several], [Cases, Each])
    ;   Cases = infinite, Each = infinite, Filled = Counted
    ).

count(Written, Count) :-
    ( Written == inf -> Count = infinite ; integer(Written), Written > 0, Count = Written ).

generated_slot(Variable, slot(Variable, generated, _)).

%!  add_generator(+Mode, +Keys, +Goal, +Slots, +Source) is det.
%   A plain `#` beside listed constants takes the values that the goal itself gives.
add_generator(Mode, Keys, Goal, Slots, source(Cases, Each, Filled, Written)) :-
    foldl(constant, Slots, Row-Listed, []-true),
    (   Written == true
    ->  Key = none, Generator = true
    ;   asked_of_case(Written, Filled, Keys, Key, Generator)
    ),
    ( memberchk(slot(_, #, _), Slots) -> Rest = (user:Goal, Listed) ; Rest = Listed ),
    Plan = plan(Cases, Each, Key, Filled, Generator, Row, Rest),
    (   Written == true
    ->  keep_rows(Mode, Plan, [])
    ;   assertz(generator(Mode, Plan)),
        assertz(constant_rows(Mode, []))
    ).

constant(slot(Variable, Sign, _), Row-Goal, Rest-More) :-
    (   Sign = listed(Constants) -> Row = [Variable|Rest], Goal = (member(Variable, Constants), More)
    ;   memberchk(Sign, [#, generated]) -> Row = [Variable|Rest], Goal = More
    ;   Row = Rest, Goal = More
    ).

% Key is the list of Goal's variables that identify a case, or `none` if it has none.
asked_of_case(Written, _, _, none, ilp_ace_constants:Written) :-
    ( Written = threshold(_, _, _) ; Written = discretized(_, _, _) ),
    !.
asked_of_case((First, Rest), Filled, Keys, none, (Looked, user:Rest)) :-
    nonvar(First),
    First = discretized(_, _, _),
    !,
    asked_of_case(First, Filled, Keys, _, Looked).
asked_of_case(Written, Filled, Types, Key, user:Goal) :-
    slotted(Written, [], none, Goal, Slots),
    ignore(typed(Goal, Slots, _)),
    copy_term(Types, Keys),
    ( target(models, _, _, _, _) -> include(is_model, Slots, Fitting) ; Fitting = Slots ),
    bind_keys(Fitting, Filled, Keys),
    pairs_keys(Keys, Variables),
    ( member(Variable, Variables), sub_var(Variable, Goal) -> Key = Variables ; Key = none ).

is_model(slot(_, _, Type)) :-
    Type == model.

%!  add_discretized(+Keys) is det.
add_discretized(Keys) :-
    forall(( stated(Fact, Place),
             ( Fact = to_be_discretized(Query, Variables), Count = default
             ; Fact = to_be_discretized(Query, Count, Variables)
             )
           ),
           (   callable(Query), Variables = [Value], var(Value), ( Count == default ; integer(Count), Count > 0 ),
               asked_of_case(Query, Value, Keys, Key, Goal), Key \== none
           ->  assertz(to_discretize(Query-Variables, Count, asked(Key, Value, Goal)))
           ;   refuse('bad-mode', Place, 'this does not name one number of each example',
                      'write it as in `to_be_discretized(charge(Molecule, Atom, C), [C]).`')
           )).

%!  discretized_values(+Cases, -Found) is det.
%   For each query to discretise, [Count, Pairs]: its most thresholds, and each
%   [Place, Number] that it gives for the example at that place in Cases.
discretized_values(Cases, Found) :-
    findall([Count, Pairs],
            ( to_discretize(_, Count, asked(Key, Value, Goal)),
              findall([Place, Value],
                      ( nth0(Place, Cases, Id), case_key(Id, Key), answer(Value, Goal), number(Value) ),
                      Pairs)
            ),
            Found).

case_key(Id, Key) :-
    head(Head, Keys, _),
    example(Id, Head),
    pairs_keys(Keys, Key).

answer(Template, Goal) :-
    strip_module(Goal, _, Shown),
    solutions(Template, Goal, Shown, Found, _),
    member(Template, Found).

%!  generate_constants(+Cases, +Thresholds) is det.
%   Thresholds has a list for each query of discretized_values/2.
generate_constants(Cases, Thresholds) :-
    retractall(thresholds(_, _, _)),
    findall(Asked, to_discretize(Asked, _, _), Queries),
    forall(( nth0(Number, Queries, Query-Variables), nth0(Number, Thresholds, Cuts) ),
           assertz(thresholds(Query, Variables, Cuts))),
    forall(generator(Mode, Plan), keep_rows(Mode, Plan, Cases)).

keep_rows(Mode, plan(Most, Each, Key, Filled, Generator, Row, Rest), Cases) :-
    (   Key == none
    ->  ( ( Most == infinite ; Each == infinite ) -> Count = infinite ; Count is Most * Each ),
        Case = true
    ;   Count = Each,
        Case = ( limit(Most, member(Id, Cases)), case_key(Id, Key) )
    ),
    findall(Filled, ( Case, limit(Count, distinct(Filled, answer(Filled, Generator))) ), Found),
    list_to_set(Found, Fillings),
    findall(Row, ( member(Filled, Fillings), answer(Row, ilp_ace_constants:Rest), ground(Row) ), All),
    list_to_set(All, Rows),
    retractall(constant_rows(Mode, _)),
    assertz(constant_rows(Mode, Rows)).

:- public threshold/3, discretized/3.

threshold(Query, Variables, Cut) :-
    discretized(Query, Variables, Cuts),
    member(Cut, Cuts).

discretized(Query, Variables, Cuts) :-
    (   thresholds(Known, Own, Cuts), outline(Known, Own, Outline), outline(Query, Variables, Outline)
    ->  true
    ;   brief(Query, Text),
        notice(warning, 'not-discretized', Text, none, '`~w` has no thresholds'-[Text],
               'declare it with `to_be_discretized`'),
        Cuts = []
    ).

outline(Query, Variables, Outline) :-
    copy_term(Query-Variables, Copy-[value]),
    term_variables(Copy, Others),
    maplist(=(any), Others),
    Outline = Copy.
