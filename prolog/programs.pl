:- module(ilp_programs,
          [ limit_programs/1, test_on/3, applying/4, first_missed/2, first_proved/2, goals_met/2,
            loops/2, over_constants/1, proved_by_each/4, costs_less/6
          ]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module(analyse).
:- use_module(clauses).
:- use_module(examples).
:- use_module(guard).
:- use_module(intern).

/** <module> Testing many recursive programs

Each candidate clause is asserted once, and a program is a list of their numbers.
A proof may take a number of inferences that grows with the size of its example.
One that takes more is undecided, and is never reported as a failure.
*/

:- dynamic candidate/6, opening/2, stored/2, tested/4, fixed_limit/1, met/1, looped/1.

%!  limit_programs(+Limit) is det.
%   Limit is the most inferences for any proof, or 0 to go by the example's size.
limit_programs(Limit) :-
    retractall(fixed_limit(_)),
    ( Limit > 0 -> assertz(fixed_limit(Limit)) ; true ).

limit_for(Atom, Limit) :-
    ( fixed_limit(Limit) -> true ; term_size(Atom, Cells), Limit is 4000 + 20 * Cells ).

%!  test_on(+Positives, +Negatives, -Order) is det.
%   Small examples are tried first, since they fail soonest. Order is that of the positives.
test_on(Positives, Negatives, '$ints'(Order)) :-
    retractall(tested(_, _, _, _)),
    forall(member(Label-Ids, [pos-Positives, neg-Negatives]),
           ( findall(Cells-tested(Label, Id, Atom, Limit),
                     ( member(Id, Ids), example(Id, Atom), term_size(Atom, Cells), limit_for(Atom, Limit) ),
                     Sized),
             keysort(Sized, Sorted),
             pairs_values(Sorted, Facts),
             maplist(assertz, Facts)
           )),
    findall(Id, tested(pos, Id, _, _), Order).

%!  applying(+New, +Goals, +Numbers, -Truths) is det.
%   Store the New candidates, each [Number, Code, Opening], where Opening counts the
%   literals before any target. Truths says whose opening may hold for some goal.
applying(New, GoalsId, Numbers, '$ints'(Truths)) :-
    maplist(store, New),
    id_term(GoalsId, Goals),
    maplist(applies(Goals), Numbers, Truths).

store([Number, Code, Length]) :-
    decode_literals(Code, [Head|Literals], [], _),
    length(Opening, Length),
    append(Opening, _, Literals),
    conjunction(Opening, Body),
    assertz((opening(Number, Head) :- user:Body)),
    assertz(stored(Number, Code)).

applies(Goals, Number, Truth) :-
    bounded(\+ \+ ( member(Goal, Goals), opening(Number, Goal) ), 100 000, Outcome),
    ( Outcome == false -> Truth = 0 ; Truth = 1 ).

% Most candidates never apply, so they are compiled only when a program holds them.
compile(Number) :-
    (   retract(stored(Number, Code))
    ->  decode_literals(Code, [Head|Literals], [], _),
        Code = [_|BodyCode],
        threaded(BodyCode, Literals, Program, Above, Used0, Used, Goals),
        conjunction(Goals, Body),
        assertz((candidate(Number, Head, Program, Above, Used0, Used) :- Body))
    ;   true
    ).

threaded([], [], _, _, Used, Used, []).
threaded([[Template|_]|Code], [Literal|Literals], Program, Above, Used0, Used, [Goal|Goals]) :-
    (   traits(Template, Traits), memberchk(recursive, Traits)
    ->  Goal = solve(Literal, Program, Above, Used0, Used1)
    ;   Goal = user:Literal, Used1 = Used0
    ),
    threaded(Code, Literals, Program, Above, Used1, Used, Goals).

% A program is its clauses as Number-Bit, and `note` first if goals are to be noted.
program(Numbers, Program) :-
    forget,
    maplist(compile, Numbers),
    numbered(Numbers, 1, Program).

numbered([], _, []).
numbered([Number|Numbers], Bit, [Number-Bit|Program]) :-
    Next is Bit << 1,
    numbered(Numbers, Next, Program).

% Used gains a bit for each clause in the proof. A goal over constants that comes
% back to itself would never end, so the proof is begun again with tabling.
solve(Goal, tabled, _, _, -1) :-
    !,
    settle(Goal).
solve(Goal, Program, Above, Used0, Used) :-
    (   has_structure(Goal)
    ->  Below = Above
    ;   copy_term(Goal, Key),
        numbervars(Key, 0, _),
        ( memberchk(Key, Above) -> throw(loop) ; Below = [Key|Above] )
    ),
    choose(Program, Goal, Number, Bit),
    Used1 is Used0 \/ Bit,
    candidate(Number, Goal, Program, Below, Used1, Used).

% The program is not an argument, or each would leave its mark on the index of tables.
:- table settle/1.
settle(Goal) :-
    looped(Program),
    choose(Program, Goal, Number, _),
    candidate(Number, Goal, tabled, [], 0, _).

choose([Entry|Entries], Goal, Number, Bit) :-
    (   Entry == note
    ->  assertz(met(Goal)),
        member(Number-Bit, Entries)
    ;   member(Number-Bit, [Entry|Entries])
    ).

outcome(Program, Atom, Limit, Used, Outcome) :-
    outcome_of(solve(Atom, Run, [], 0, Used), Run, Program, Limit, Outcome).

outcome_of(Goal, Run, Program, Limit, Outcome) :-
    bounded(( Run = Program, Goal ), Limit, First),
    (   First == stopped(loop)
    ->  ( looped(_) -> true ; assertz(looped(Program)) ),
        Generous is 50 * Limit,
        bounded(( Run = tabled, Goal ), Generous, Outcome)
    ;   Outcome = First
    ).

% Tables are of use only for the program at hand.
forget :-
    ( retract(looped(_)) -> abolish_module_tables(ilp_programs) ; true ).

%!  first_missed(+Programs, -Results) is det.
%   For each program, the first positive that fails, or -2 less the first that is
%   undecided, or -1 if it proves them all.
first_missed(Programs, '$ints'(Results)) :-
    maplist(first_missed_by, Programs, Results).

first_missed_by(Numbers, Result) :-
    program(Numbers, Program),
    (   tested(pos, Id, Atom, Limit),
        outcome(Program, Atom, Limit, _, Outcome),
        Outcome \== true
    ->  ( Outcome == false -> Result = Id ; Result is -2 - Id )
    ;   Result = -1
    ).

%!  first_proved(+Programs, -Results) is det.
%   For each program, the bits of the clauses that prove some negative, or -1 if all
%   fail, or -2 if that is not known.
first_proved(Programs, '$ints'(Results)) :-
    maplist(first_proved_by, Programs, Results).

first_proved_by(Numbers, Result) :-
    program(Numbers, Program),
    (   Program \== [],
        tested(neg, _, Atom, Limit),
        outcome(Program, Atom, Limit, Used, Outcome),
        Outcome \== false
    ->  ( Outcome == true, Used >= 0 -> Result = Used ; Result = -2 )
    ;   Result = -1
    ).

%!  loops(+Numbers, -Truth) is det.
%   Whether the program needs tabling on any example.
loops(Numbers, Truth) :-
    program(Numbers, Program),
    (   tested(_, _, Atom, Limit), bounded(solve(Atom, Program, [], 0, _), Limit, stopped(loop))
    ->  Truth = true
    ;   Truth = false
    ).

%!  over_constants(-Truth) is det.
%   Whether tabling is tried on the first example's goals.
over_constants(Truth) :-
    ( example(0, Atom), has_structure(Atom) -> Truth = false ; Truth = true ).

has_structure(Goal) :-
    compound(Goal),
    arg(_, Goal, Argument),
    compound(Argument),
    !.

%!  goals_met(+Failures, -Ids) is det.
%   For each [Program, Example], an id for the set of target goals in the failed proof.
goals_met(Failures, '$ints'(Ids)) :-
    maplist(goals_met_by, Failures, Ids).

goals_met_by([Numbers, Example], Id) :-
    program(Numbers, Program),
    tested(pos, Example, Atom, Limit),
    !,
    Generous is 3 * Limit,  % noting takes inferences too
    outcome([note|Program], Atom, Generous, _, _),
    findall(Key-Goal, ( retract(met(Goal)), copy_term(Goal, Key), numbervars(Key, 0, _) ), Keyed),
    sort(1, @<, Keyed, Distinct),
    pairs_values(Distinct, Goals),
    term_id(Goals, Id).

%!  proved_by_each(+Tops, +Numbers, +Ids, -Result) is det.
%   Result is [Proved, Looped]: for each of Tops, the examples that it proves as the
%   first step; and whether any proof came back to a goal that it had begun.
proved_by_each(Tops, Numbers, Ids, ['$ints'(Proved), Looped]) :-
    program(Numbers, Program),
    findall(Own, ( member(Top, Tops), findall(Id, proves_first(Top, Program, Ids, Id), Own) ), Proved),
    ( looped(_) -> Looped = true ; Looped = false ).

proves_first(Top, Program, Ids, Id) :-
    member(Id, Ids),
    example(Id, Atom),
    limit_for(Atom, Limit),
    outcome_of(candidate(Top, Atom, Run, [], 0, _), Run, Program, Limit, true).

%!  costs_less(+Numbers, +Ids, +FalsePositive, +FalseNegative, +Bound, -Truth) is det.
%   Whether the program's errors on the examples cost less than Bound. One that
%   leaves an example undecided is not worth having.
costs_less(Numbers, Ids, FalsePositive, FalseNegative, Bound, Truth) :-
    program(Numbers, Program),
    ( within(Ids, Program, FalsePositive-FalseNegative, Bound) -> Truth = true ; Truth = false ).

within([], _, _, Left) :-
    Left > 0.
within([Id|Ids], Program, FalsePositive-FalseNegative, Left) :-
    Left > 0,
    example(Id, Atom),
    example_origin(Id, Label, _),
    limit_for(Atom, Limit),
    outcome(Program, Atom, Limit, _, Outcome),
    (   Label-Outcome == pos-false -> Less is Left - FalseNegative
    ;   Label-Outcome == neg-true -> Less is Left - FalsePositive
    ;   atom(Outcome), Less = Left
    ),
    within(Ids, Program, FalsePositive-FalseNegative, Less).
