:- module(ilp_ace_keys, [add_keys/1, keyed_goal/3, with_key/3]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(owned).
:- use_module(notices).

/** <module> From ACE's models form to its key form

Each predicate that depends on the model gains the model's identifier as its first
argument. Those are the predicates with facts in a model, those defined nowhere,
and those whose rules can reach one of these.
*/

:- dynamic keyed/2, shared/2.

%!  add_keys(+Indicators) is det.
%   Rewrite the background, given the predicates that have facts in models.
add_keys(Indicators) :-
    forall(member(Name/Arity, Indicators), assertz(keyed(Name, Arity))),
    forall(( own_head(Head), functor(Head, Name, Arity), \+ keyed(Name, Arity) ), assertz(shared(Name, Arity))),
    spread,
    forall(keyed(Name, Arity), check_clash(Name, Arity)),
    findall(Rewritten, taken_out(Rewritten), All),
    forall(member(rewritten(Indicator, Place, Tabled, Clauses), All),
           ( ignore(record_definition(Indicator, Place)),
             own_predicate(Indicator),
             ( Tabled == true -> table(user:Indicator) ; true ),
             forall(member(Clause, Clauses), assertz(user:Clause))
           )).

spread :-
    (   shared(Name, Arity),
        functor(Head, Name, Arity),
        \+ predicate_property(user:Head, number_of_rules(0)),
        clause(user:Head, Body),
        keyed_goal(_, Body, Keyed),
        Keyed \== Body
    ->  retract(shared(Name, Arity)),
        assertz(keyed(Name, Arity)),
        spread
    ;   true
    ).

check_clash(Name, Arity) :-
    succ(Arity, More),
    (   shared(Name, More)
    ->  definition_place(Name/More, Place),
        refuse('name-clash', Place, '`~q` is the name that `~q` takes, with its model as an argument'-[Name/More, Name/Arity],
               'rename one of the two')
    ;   true
    ).

taken_out(rewritten(Name/More, Place, Tabled, Clauses)) :-
    keyed(Name, Arity),
    functor(Head, Name, Arity),
    once(own_head(Head)),
    succ(Arity, More),
    definition_place(Name/Arity, Place),
    ( predicate_property(user:Head, tabled) -> Tabled = true, untable(user:Name/Arity) ; Tabled = false ),
    findall((New :- Keyed), ( clause(user:Head, Body), with_key(Key, Head, New), keyed_goal(Key, Body, Keyed) ),
            Clauses),
    forget_predicate(Name/Arity).

%!  with_key(?Key, +Goal, -Keyed) is det.
with_key(Key, Goal, Keyed) :-
    Goal =.. [Name|Arguments],
    Keyed =.. [Name, Key|Arguments].

%!  keyed_goal(?Key, +Goal, -Keyed) is det.
%   Goal as asked of the model Key.
keyed_goal(Key, Goal, Keyed) :-
    keyed_argument(Key, 0, Goal, Keyed).

% Kind is as in meta_predicate/1: a number says how many arguments a closure lacks.
keyed_argument(Key, Kind, Term, Keyed) :-
    (   ( \+ callable(Term) ; Term = _:_ )
    ->  Keyed = Term
    ;   Kind == (^), Term = Free^Goal
    ->  Keyed = Free^Inner,
        keyed_argument(Key, ^, Goal, Inner)
    ;   ( Kind == (^) ; Term = _>>_, integer(Kind) )
    ->  ( Term = Parameters>>Goal -> Keyed = Parameters>>Inner ; Goal = Term, Keyed = Inner ),
        keyed_goal(Key, Goal, Inner)
    ;   integer(Kind)
    ->  keyed_closure(Key, Kind, Term, Keyed)
    ;   Keyed = Term
    ).

keyed_closure(Key, Lacking, Closure, Keyed) :-
    Closure =.. [Name|Arguments],
    length(Arguments, Count),
    Arity is Count + Lacking,
    functor(Head, Name, Arity),
    (   shared(Name, Arity)
    ->  Keyed = Closure
    ;   ( keyed(Name, Arity) ; \+ is_provided(Head) )
    ->  with_key(Key, Closure, Keyed)
    ;   predicate_property(user:Head, meta_predicate(Spec))
    ->  Spec =.. [_|AllKinds],
        length(Kinds, Count),
        append(Kinds, _, AllKinds),
        maplist(keyed_argument(Key), Kinds, Arguments, New),
        Keyed =.. [Name|New]
    ;   Keyed = Closure
    ).

% By SWI-Prolog, a library, or a module of the user's.
is_provided(Head) :-
    predicate_property(user:Head, defined),
    \+ own_head(Head).
