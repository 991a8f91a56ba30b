:- module(ilp_prove, [prove/4, prove_theory/4, bindings/4, with_theory/2, with_final_theory/3, relax_depth/0]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/2, maplist/3, exclude/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(ordsets), [ord_union/3]).
:- use_module(analyse).
:- use_module(clauses).
:- use_module(examples).
:- use_module(guard).
:- use_module(intern).

/** <module> Proving examples from asserted clauses

A result is [Proved, Undecided, Looped]: two lists of example numbers, and
whether the depth bound cut off a proof of a target predicate.
*/

:- meta_predicate with_theory(+, 0), with_final_theory(+, +, 0).
:- dynamic rule/1, is_relaxed/0.

%!  prove(+Codes, +Context, +Ids, -Results) is det.
%   Prove each clause alone on the examples. Context is `none`, or a list of the
%   clauses that answer recursive calls together with the one being proved.
prove(Codes, Context, Ids, Results) :-
    examples(Ids, Examples),
    maplist(prove_candidate(Context, Examples), Codes, Results).

examples(Ids, Examples) :-
    findall(Id-Atom, ( member(Id, Ids), example(Id, Atom) ), Examples).

prove_candidate(none, Examples, Code, Result) :-
    !,
    prove_rule(firm, Examples, Code, Result).
prove_candidate(Context, Examples, Code, Result) :-
    append(Context, [Code], Theory),
    with_theory(Theory, prove_rule(trial, Examples, Code, Result)).

%!  prove_theory(+Codes, +Ids, +Care, -Results) is det.
%   Results holds one result for the whole theory and then, if Care is `each`,
%   one for each clause. With `trial`, a runaway theory is given up quickly.
prove_theory(Codes, Ids, Care, Results) :-
    examples(Ids, Examples),
    with_final_theory(Codes, Examples, prove_asserted(Care, Codes, Examples, Results)).

%!  with_final_theory(+Codes, +Examples, :Goal) is semidet.
%   As with_theory/2, under the depth bound that applies to proving the Id-Atom pairs.
with_final_theory(Codes, Examples, Goal) :-
    with_theory(Codes,
                ( ends_unbounded(Codes, Examples) -> without_depth_limit(ilp_target_depth, Goal) ; Goal )).

%!  relax_depth is det.
%   The task states no depth bound, so a learned recursion that ends by itself need have none.
relax_depth :-
    assertz(is_relaxed).

ends_unbounded(Codes, Examples) :-
    is_relaxed,
    once(( member([_|Body], Codes), member([Template|_], Body),
           traits(Template, Traits), memberchk(recursive, Traits) )),
    without_depth_limit(ilp_target_depth, prove_examples(trial, user, Examples, [_, '$ints'([]), _], _)).

prove_asserted(trial, _, Examples, [Whole]) :-
    prove_examples(trial, user, Examples, Whole, _).
prove_asserted(each, Codes, Examples, [Whole|Each]) :-
    prove_examples(firm, user, Examples, Whole, Looped),
    report_depth(Looped),
    Whole = ['$ints'(Proved), '$ints'(Undecided), _],
    ord_union(Proved, Undecided, Ids),  % no rule covers what the theory does not
    examples(Ids, Covered),
    maplist(prove_rule(firm, Covered), Codes, Each).

%!  with_theory(+Codes, :Goal) is semidet.
with_theory(Codes, Goal) :-
    setup_call_cleanup(( maplist(assert_code, Codes, References), forget_tables ),
                       once(Goal),
                       ( maplist(erase, References), forget_tables )).

assert_code(Code, Reference) :-
    decode_clause(Code, Head, Body),
    assertz((user:Head :- user:Body), Reference).

prove_rule(Care, Examples, Code, Result) :-
    decode_clause(Code, Head, Body),
    setup_call_cleanup(assertz((rule(Head) :- user:Body), Reference),
                       prove_examples(Care, rule, Examples, Result, _),
                       erase(Reference)).

prove_examples(Care, How, Examples, ['$ints'(Proved), '$ints'(Undecided), Looped], Targets) :-
    watching_depth(batches(Examples, Care, How, 0, Proved, Undecided), CutOff),
    exclude(is_target, CutOff, Background),
    report_depth(Background),
    exclude(among(Background), CutOff, Targets),
    ( Targets == [] -> Looped = false ; Looped = true ).

among(List, Element) :-
    memberchk(Element, List).

is_target(Name/Arity) :-
    functor(Head, Name, Arity),
    \+ \+ example(_, Head).

% A guard costs as much as a short proof, so one guard spans a batch. Only when
% the batch is stopped are its examples tried one by one.
batches([], _, _, _, [], []) :-
    !.
batches(Examples, Care, How, Strikes, Proved, Undecided) :-
    take(64, Examples, Batch, Rest),
    (   Strikes =:= 0,
        catch(bounded(proved(Batch, How, Found, More), 50 000, true), ilp(halted), fail)
    ->  Proved = Found, Undecided = Open, Strikes1 = 0
    ;   singly(Batch, Care, How, Strikes, Strikes1, Proved-More, Undecided-Open)
    ),
    batches(Rest, Care, How, Strikes1, More, Open).

take(Count, List, Front, Back) :-
    (   Count > 0, List = [First|Rest]
    ->  Front = [First|More], Left is Count - 1, take(Left, Rest, More, Back)
    ;   Front = [], Back = List
    ).

proved([], _, Tail, Tail).
proved([Id-Atom|Examples], How, Proved, Tail) :-
    ( \+ holds(How, Atom) -> Proved = More ; Proved = [Id|More] ),
    proved(Examples, How, More, Tail).

holds(rule, Atom) :-
    rule(Atom).
holds(user, Atom) :-
    user:Atom.

singly([], _, _, Strikes, Strikes, Proved-Proved, Undecided-Undecided).
singly([Id-Atom|Examples], Care, How, Strikes, Final, Proved-ProvedTail, Undecided-UndecidedTail) :-
    outcome(Care, Strikes, \+ \+ holds(How, Atom), Atom, Outcome),
    (   Outcome = stopped(Why), ran_out(Why)
    ->  Undecided = [Id|Open], Proved = More, Strikes1 is Strikes + 1
    ;   Undecided = Open, Strikes1 = Strikes,
        ( Outcome == true -> Proved = [Id|More] ; Proved = More )
    ),
    singly(Examples, Care, How, Strikes1, Final, More-ProvedTail, Open-UndecidedTail).

% Most recursive candidates are wrong, and many run away. That is no news to the user.
outcome(trial, Strikes, Goal, _, Outcome) :-
    ( Strikes >= 3 -> Outcome = stopped(exhausted) ; bounded(Goal, 50 000, Outcome) ).
outcome(firm, _, Goal, Atom, Outcome) :-
    guarded(Goal, Atom, Outcome).

%!  bindings(+Code, +Numbers, +Ids, -Rows) is det.
%   The values that the variables Numbers take in all proofs of the examples, as
%   one flat list of an example's number and the values' ids.
bindings(Code, Numbers, Ids, '$ints'(Rows)) :-
    decode_literals(Code, [Head|Goals], [], Variables),
    conjunction(Goals, Body),
    maplist(numbered(Variables), Numbers, Wanted),
    setup_call_cleanup(assertz((rule(Head-Wanted) :- user:Body), Reference),
                       findall(Id-Values, ( member(Id, Ids), binding(Id, Values) ), Pairs),
                       erase(Reference)),
    binding_rows(Pairs, Rows).

numbered(Variables, Number, Variable) :-
    memberchk(Number-Variable, Variables).

binding(Id, Values) :-
    example(Id, Atom),
    solutions(Each, rule(Atom-Each), Atom, Found, _),
    sort(Found, Distinct),
    member(Values, Distinct).

binding_rows([], []).
binding_rows([Id-Values|Pairs], [Id|Row]) :-
    term_ids(Values, Row, Rows),
    binding_rows(Pairs, Rows).
