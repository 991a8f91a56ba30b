:- module(ilp_analyse,
          [ analyse/3, traits/2, undefined/1, explored/1, comparison/1, table_targets/1, forget_tables/0,
            callee/3, rule_callee/2, reached/3, logical/1
          ]).
:- set_module(base(system)).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(dialect).
:- use_module(facts).
:- use_module(guard).
:- use_module(owned).
:- use_module(modes).
:- use_module(notices).

/** <module> What the clauses behind a mode can do

The traits of a template decide how its answers may be cached:

  | undefined  | nothing defines it                                          |
  | facts      | its predicate has no rules                                  |
  | pure       | a call's answers are those of a more general call that fit  |
  | comparison | it only compares two numbers                                |
  | equality   | it is =/2                                                   |
  | identity   | two ground terms pass it just if they are the same          |
  | recursive  | it can reach a target predicate                             |
  | stateful   | it can reach assert/1, a random number or the like          |
  | functional | its inputs, in its one mode, leave at most one answer        |
  | lazy       | the task declares it with lazy_evaluate/1                   |
*/

:- dynamic traits/2, undefined/1, edge/2, explored/1, tables_depend_on_theory/0.

%!  analyse(+Templates, +Targets, -Traits) is det.
%   Also bounds the depth of every recursive predicate that can be reached.
analyse(Templates, Targets, Traits) :-
    findall(user:Indicator,
            ( member(Target, Targets), template(Target, _, Head), goal_indicator(Head, Indicator) ),
            Nodes),
    forall(member(user:Indicator, Nodes), own_predicate(Indicator)),
    findall(Found, ( member(Template, Templates), template_traits(Template, Nodes, Found) ), Traits),
    forall(member(Node, Nodes), explore(Node)),
    forall(explored(Node), bound_depth(Node, Nodes)),
    (   edge(Tabled, (table)/1), reachable([Tabled], [], Beyond), member(Node, Nodes), memberchk(Node, Beyond)
    ->  assertz(tables_depend_on_theory)
    ;   true
    ).

%!  table_targets(+Templates) is det.
%   For a theory that ends only with tabling.
table_targets(Templates) :-
    forall(( member(Template, Templates), template(Template, _, Head), \+ predicate_property(user:Head, tabled) ),
           ( goal_indicator(Head, Indicator),
             ignore(unwrap_predicate(user:Indicator, ilp_depth)),
             table(user:Indicator)
           )),
    assertz(tables_depend_on_theory).

%!  forget_tables is det.
%   To be called whenever the clauses of a target change.
forget_tables :-
    ( tables_depend_on_theory -> abolish_all_tables ; true ).

template_traits(Template, Targets, Traits) :-
    template(Template, Slots, Goal),
    ( negation(Goal, Called) -> true ; Called = Goal ),
    (   \+ defined(user:Called)
    ->  Traits = [undefined]
    ;   reached(Goal, user, Nodes),
        findall(Trait, trait(Trait, Slots, Goal, Nodes, Targets), Traits)
    ),
    assertz(traits(Template, Traits)).

%!  reached(+Goal, +Module, -Nodes) is det.
%   All that a goal can call.
reached(Goal, Module, Nodes) :-
    findall(Node, callee(Goal, Module, Node), Roots),
    forall(member(Root, Roots), explore(Root)),
    reachable(Roots, [], Nodes).

defined(Module:Goal) :-
    predicate_property(Module:Goal, defined),
    \+ ( predicate_property(Module:Goal, implementation_module(ilp_peer)),
         \+ ilp_dialect:service(Goal, _) ).

trait(facts, _, Goal, [Node], _) :-
    Node = _:_,
    \+ negation(Goal, _),
    predicate_property(user:Goal, number_of_rules(0)).
trait(pure, _, _, Nodes, _) :-
    forall(member(Node, Nodes), ( Node = _:_ ; logical(Node) )).
trait(comparison, [X, Y], Goal, _, _) :-
    Goal =.. [_, A, B], A == X, B == Y,
    comparison(Goal).
trait(equality, [X, Y], Goal, _, _) :-
    Goal == (X = Y).
trait(identity, [X, Y], Goal, _, _) :-
    (   identity(Goal, X, Y)
    ->  true
    ;   predicate_property(user:Goal, number_of_clauses(1)),
        predicate_property(user:Goal, dynamic),
        \+ \+ ( clause(user:Goal, Body), var(X), var(Y), ( Body == true, X == Y ; identity(Body, X, Y) ) )
    ).
trait(recursive, _, _, Nodes, Targets) :-
    once(( member(Target, Targets), memberchk(Target, Nodes) )).
trait(stateful, _, _, Nodes, _) :-
    once(( member(Name/_, Nodes), stateful(Name) )).
trait(functional, Slots, Goal, _, _) :-
    template_id(Slots, Goal, Template),
    findall(Places, mode(_, Template, _, Places), [Places]),
    inputs(Places, Slots, Inputs),
    \+ is_postponed(Goal),
    predicate_property(user:Goal, number_of_clauses(1)),
    \+ \+ ( clause(user:Goal, Body), numbervars(Inputs, 0, _), determines(Body), ground(Slots) ).
trait(lazy, _, Goal, _, _) :-
    goal_indicator(Goal, Indicator),
    once(declared(lazy(Indicator), _)).

identity(Goal, X, Y) :-
    member(Test, [X = Y, X == Y, Y = X, Y == X]),
    Goal == Test,
    !.

inputs([], [], []).
inputs([Sign-_|Places], [Slot|Slots], Inputs) :-
    ( Sign == (+) -> Inputs = [Slot|More] ; Inputs = More ),
    inputs(Places, Slots, More).

% Ground each variable that the body computes from ground ones.
determines(Body) :-
    (   Body = (First, Rest) -> determines(First), determines(Rest)
    ;   Body = (_ is Expression), ground(Expression) -> numbervars(Body, 0, _)
    ;   Body = succ(A, B), ( ground(A) ; ground(B) ) -> numbervars(Body, 0, _)
    ;   true
    ).

% Arithmetic raises an error where it lacks a value, so it never answers wrongly.
logical(Indicator) :-
    memberchk(Indicator, [true/0, fail/0, false/0, (=)/2, (is)/2, succ/2]).
logical(Name/2) :-
    order_test(Name).

order_test(Name) :-
    memberchk(Name, [<, >, =<, >=, =:=, =\=]).

stateful(Name) :-
    memberchk(Name, [ assert, asserta, assertz, retract, retractall, abolish, erase, flag, set_flag,
                      recorda, recordz, nb_setval, b_setval, gensym, get_time, statistics,
                      random, random_float, random_between, random_member, random_select,
                      random_permutation, randseq, randset, maybe, read, read_term, get_char, shell
                    ]).

% A node is Module:Name/Arity for the user's predicates, and Name/Arity for others.
callee(Goal, _, call/1) :-
    var(Goal),
    !.
callee(Module:Goal, _, Node) :-
    !,
    Module \== ilp_guard,
    ( atom(Module) -> callee(Goal, Module, Node) ; Node = call/1 ).
callee(Goal, Module, Node) :-
    ( Goal = (A, B) ; Goal = (A ; B) ),
    !,
    ( callee(A, Module, Node) ; callee(B, Module, Node) ).
callee(Goal, Module, Node) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    (   \+ defined(Module:Goal)
    ->  Node = Module:Name/Arity
    ;   predicate_property(Module:Goal, implementation_module(Home)),
        module_property(Home, class(user)),
        Home \== ilp_peer
    ->  Node = Home:Name/Arity
    ;   Node = Name/Arity
    ).
callee(_ is Expression, _, random/1) :-
    draws_at_random(Expression).
callee(Goal, Module, Node) :-
    compound(Goal),
    predicate_property(Module:Goal, meta_predicate(Spec)),
    arg(Position, Spec, Kind),
    arg(Position, Goal, Closure),
    meta_goal(Kind, Closure, Called),
    callee(Called, Module, Node).
callee(_ >> Body, Module, Node) :-
    callee(Body, Module, Node).

draws_at_random(Term) :-
    (   compound(Term)
    ->  ( compound_name_arity(Term, random, 1) -> true ; arg(_, Term, Part), draws_at_random(Part), ! )
    ;   ( Term == random_float ; Term == cputime ), !
    ).

meta_goal(^, Closure, Goal) :-
    ( nonvar(Closure), Closure = _^Inner -> meta_goal(^, Inner, Goal) ; Goal = Closure ).
meta_goal(//, Closure, Goal) :-
    callable(Closure),
    dcg_translate_rule((start --> Closure), (_ :- Goal)).
meta_goal(Extra, Closure, Goal) :-
    integer(Extra),
    (   callable(Closure), Closure \= _:_, Closure \= (_ >> _)
    ->  Closure =.. Parts,
        length(More, Extra),
        append(Parts, More, All),
        Goal =.. All
    ;   Goal = Closure
    ).

explore(Node) :-
    Node = Module:Name/Arity,
    \+ explored(Node),
    !,
    assertz(explored(Node)),
    functor(Head, Name, Arity),
    findall(Callee, rule_callee(Module:Head, Callee), Found),
    sort(Found, Callees),
    forall(member(Callee, Callees), ( assertz(edge(Node, Callee)), settle(Callee, Name/Arity) )),
    forall(member(Callee, Callees), explore(Callee)).
explore(_).

rule_callee(Head, (table)/1) :-
    predicate_property(Head, tabled).
rule_callee(Head, (=>)/2) :-
    predicate_property(Head, ssu).
rule_callee(Module:Head, Callee) :-
    predicate_property(Module:Head, number_of_rules(Rules)),
    Rules > 0,
    clause(Module:Head, Body),
    Body \== true,
    callee(Body, Module, Callee).

% As in Aleph, a call to an undefined predicate fails.
settle(Module:Name/Arity, Caller) :-
    functor(Head, Name, Arity),
    \+ defined(Module:Head),
    !,
    dynamic(Module:Name/Arity),
    assertz(undefined(Name/Arity)),
    definition_place(Caller, Place),
    notice(warning, 'undefined-predicate', Name/Arity, Place,
           '`~q` calls `~q`, which is not defined and so always fails'-[Caller, Name/Arity],
           'define it, or check its name and number of arguments').
settle(_, _).

reachable([], Nodes, Nodes).
reachable([Node|Queue], Seen, Nodes) :-
    (   memberchk(Node, Seen)
    ->  reachable(Queue, Seen, Nodes)
    ;   findall(Next, edge(Node, Next), More, Queue),
        reachable(More, [Node|Seen], Nodes)
    ).

% A cycle through a tabled predicate ends by itself.
recursive(Node) :-
    findall(Next, edge(Node, Next), Callees),
    reachable(Callees, [], Nodes),
    memberchk(Node, Nodes),
    \+ ( member(Other, Nodes), edge(Other, (table)/1),
         reachable([Other], [], Beyond), memberchk(Node, Beyond) ).

bound_depth(Node, Targets) :-
    Node = Module:Name/Arity,
    functor(Head, Name, Arity),
    (   predicate_property(Module:Head, tabled)
    ->  true
    ;   memberchk(Node, Targets)
    ->  ( can_recurse(Node) -> limit_depth(ilp_target_depth, Module:Head) ; true )
    ;   recursive(Node)
    ->  limit_depth(ilp_depth, Module:Head)
    ;   true
    ).

can_recurse(Target) :-
    ( edge(Target, _) ; traits(_, Traits), memberchk(recursive, Traits) ; declared(set(refine, user), _) ),
    !.

%!  comparison(+Goal) is semidet.
%   On two numbers, Goal depends only on their order and on which are floats.
comparison(Goal) :-
    functor(Goal, Name, 2),
    (   order_test(Name)
    ->  true
    ;   predicate_property(user:Goal, dynamic),
        functor(Head, Name, 2),
        Head =.. [_, X, Y],
        forall(clause(user:Head, Body), ( var(X), var(Y), only_tests(Body, X, Y) )),
        \+ \+ clause(user:Head, _)
    ).

only_tests(Body, X, Y) :-
    callable(Body),
    Body =.. [Name|Arguments],
    (   memberchk(Name, [',', ;, ->, \+, not, !, true, fail])
    ->  forall(member(Part, Arguments), only_tests(Part, X, Y))
    ;   ( order_test(Name) ; memberchk(Name, [var, nonvar, number, float, integer, =, ==, \=, \==]) )
    ->  forall(member(Argument, Arguments), ( Argument == X ; Argument == Y ))
    ).
