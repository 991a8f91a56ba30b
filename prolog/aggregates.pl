:- module(ilp_aggregates, [aggregate_goals/7]).
:- set_module(base(system)).
:- use_module(library(aggregate), []).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, max_list/2, member/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(clauses).

/** <module> Aggregates as goals, for a tree's tests */

%!  aggregate_goals(+Code, +Own, +Function, +Measured, +Comparison, +Cut, -Coded) is det.
%   Coded compares Cut with the Function of the variable Measured, over the distinct ways
%   in which the body Code binds the variables Own.
aggregate_goals(Code, Own, Function, Measured, Comparison, Cut, Coded) :-
    decode_literals(Code, Body, [], Known),
    maplist(numbered(Known), Own, Variables),
    ( numbered(Known, Measured, Value) -> append(Body, [number(Value)], All) ; All = Body ),
    conjunction(All, Goal),
    aggregate(Function, Value, Variables, Goal, Result, Goals, [Test]),
    Test =.. [Comparison, Result, Cut],
    term_variables(Goals, Used),
    foldl(add_number, Used, Known, Numbered),
    maplist(numbered_goal(Numbered), Goals, Coded).

aggregate(count, _, Variables, Goal, Count, [aggregate_all(count, Variables, Goal, Count)|Tail], Tail).
aggregate(max, Value, _, Goal, Most, [aggregate_all(max(Value), Goal, Most)|Tail], Tail).
aggregate(min, Value, _, Goal, Least, [aggregate_all(min(Value), Goal, Least)|Tail], Tail).
aggregate(mean, Value, Variables, Goal, Sum / Count,
          [aggregate_all(sum(Value) / count, Variables, Goal, Sum / Count), Count > 0|Tail], Tail).

numbered(Known, Number, Variable) :-
    memberchk(Number-Variable, Known).

add_number(Variable, Known, Numbered) :-
    (   member(_-Other, Known), Other == Variable
    ->  Numbered = Known
    ;   pairs_keys(Known, Numbers), max_list(Numbers, Last), Next is Last + 1,
        Numbered = [Next-Variable|Known]
    ).
