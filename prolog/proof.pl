:- module(ilp_proof, [body_steps/2, proof_trees/3, entered/2, home/2]).
:- set_module(base(system)).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(prolog_wrap), [current_predicate_wrapper/4]).
:- use_module(guard).
:- use_module(modes).

/** <module> The proof that Prolog found, as a tree

Only one clause's control constructs are interpreted at a time. Each of its goals
is really called, and recorded as step(Goal, Call, Answer, Depths): the goal,
copies of it on entry and on exit, and the depth counters. To go a level down, the
recorded call is run again through its clauses, as far as the recorded answer.
So cuts, tabling and the depth bound mean what they do in a real run.

A tree is tree(Goal, Kind, Trees). Kind is `fact`, `rule`, `builtin`, `negation`,
or `omitted` if the goal holds by rules that are not shown.
*/

:- meta_predicate entered(+, 0).

%!  body_steps(+Body, -Steps) is nondet.
body_steps(Body, Steps) :-
    phrase(opaque(Body, user), Steps).

opaque(Goal, Module) -->
    { prolog_current_choice(Choice) },
    run(Goal, Module, Choice).

run(Goal, _, _) --> { var(Goal), !, throw(error(instantiation_error, _)) }.
run(true, _, _) --> !.
run(!, _, Choice) --> !, { prolog_cut_to(Choice) }.
run(ilp_guard:Goal, _, _) --> !, { ilp_guard:Goal }.
run(Module:Goal, _, Choice) --> !, run(Goal, Module, Choice).
run((A, B), Module, Choice) --> !, run(A, Module, Choice), run(B, Module, Choice).
run((Left ; Else), Module, Choice) -->
    !,
    (   { subsumes_term((_ -> _), Left), Left = (If -> Then) }
    ->  ( opaque(If, Module) -> run(Then, Module, Choice) ; denial(If), run(Else, Module, Choice) )
    ;   { subsumes_term((_ *-> _), Left), Left = (If *-> Then) }
    ->  ( opaque(If, Module) *-> run(Then, Module, Choice) ; denial(If), run(Else, Module, Choice) )
    ;   ( run(Left, Module, Choice) ; run(Else, Module, Choice) )
    ).
run((If -> Then), Module, Choice) --> !, ( opaque(If, Module) -> run(Then, Module, Choice) ).
run((If *-> Then), Module, Choice) --> !, opaque(If, Module), run(Then, Module, Choice).
run(catch(Goal, Error, Recovery), Module, _, Steps, Tail) :-
    !,
    catch(opaque(Goal, Module, Steps, Tail), Error,
          ( ilp_guard:pass_on(Error), opaque(Recovery, Module, Steps, Tail) )).
run(Goal, Module, _) -->
    { negation(Goal, Inner), \+ home(Module:Goal, _) },
    !,
    { \+ Module:Inner },
    denial(Inner).
run(Goal, Module, _) -->
    (   { \+ home(Module:Goal, _), transparent(Goal, Inner) }
    ->  opaque(Inner, Module)
    ;   { depths(Depths),
          copy_term(Goal, Call),
          Module:Goal,
          copy_term_nat(Goal, Answer)
        },
        [step(Module:Goal, Call, Answer, Depths)]
    ).

% A copy, since what later goals bind was not known when this failed.
denial(Goal) -->
    { copy_term_nat(Goal, Denied) },
    [denied(Denied)].

transparent(once(Goal), (Goal -> true)).
transparent(ignore(Goal), (Goal -> true ; true)).
transparent(Call, Goal) :-
    Call =.. [call, Closure|Extra],
    callable(Closure), Closure \= _:_,
    Closure =.. Parts,
    append(Parts, Extra, All),
    Goal =.. All.

%!  home(+Goal, -Module) is semidet.
%   The module of the user's that defines Goal.
home(Module:Goal, Home) :-
    predicate_property(Module:Goal, implementation_module(Home)),
    module_property(Home, class(user)),
    \+ sub_atom(Home, 0, _, _, ilp_).

depths(Background-Target) :-
    b_getval(ilp_depth, Background),
    b_getval(ilp_target_depth, Target).

%!  entered(+Head, :Body) is nondet.
%   Run Body as if in a clause of Head, one level nearer to the depth bound if Head has one.
entered(Head, Body) :-
    (   current_predicate_wrapper(Head, ilp_depth, _, (Descend, _, Restore))
    ->  call(Descend), call(Body), call(Restore)
    ;   call(Body)
    ).

%!  proof_trees(+Steps, +Size, -Trees) is det.
%   Size is size(Goals, Levels). Goals are opened until that many are shown, the
%   room being shared between the steps.
proof_trees([], _, []).
proof_trees([Step|Steps], size(Room, Levels), [Tree|Trees]) :-
    length([Step|Steps], Count),
    Share is Room // Count,
    inference_limit(Limit),
    Generous is 4 * Limit + 100 000,
    (   bounded(tree(Step, [], Levels, Share, Spare, Tree), Generous, true)
    ->  true
    ;   tree(Step, [], 0, Share, Spare, Tree)
    ),
    Left is Room - Share + Spare,
    proof_trees(Steps, size(Left, Levels), Trees).

% A table answers its own calls, so it can offer a proof of a goal from that goal.
% Tabled holds the tabled answers above, and such a proof is refused.
tree(denied(Goal), _, _, Room, Left, tree(\+ Goal, negation, [])) :-
    Left is Room - 1.
tree(step(Module:Goal, Call, Answer, Depths), Tabled, Levels, Room, Left, tree(Goal, Kind, Trees)) :-
    \+ ( member(Above, Tabled), Above =@= Answer ),
    Rest is Room - 1,
    (   \+ home(Module:Goal, _)
    ->  Kind = builtin, Trees = [], Left = Rest
    ;   predicate_property(Module:Goal, number_of_rules(0))
    ->  Kind = fact, Trees = [], Left = Rest
    ;   Levels =:= 0
    ->  Kind = omitted, Trees = [], Left = Rest
    ;   home(Module:Goal, Home),
        ( predicate_property(Home:Goal, tabled) -> Path = [Answer|Tabled] ; Path = Tabled ),
        Lower is Levels - 1,
        (   replayed(Home:Call, Answer, Depths, Steps),
            opened(Steps, Path, Lower, Rest, Left, Kind, Trees)
        ->  ignore(Call = Goal)
        ;   Tabled == [],  % otherwise the goal above must find another way
            Kind = omitted, Trees = [], Left = Rest
        )
    ).

opened(Steps, Tabled, Levels, Room, Left, Kind, Trees) :-
    length(Steps, Count),
    (   Count =:= 0
    ->  Kind = fact, Trees = [], Left = Room
    ;   Count > Room
    ->  Kind = omitted, Trees = [], Left = Room
    ;   Kind = rule,
        trees(Steps, Tabled, Levels, Room, Left, Trees)
    ).

% Each step keeps a place for those after it.
trees([], _, _, Room, Room, []).
trees([Step|Steps], Tabled, Levels, Room, Left, [Tree|Trees]) :-
    length(Steps, Kept),
    Own is Room - Kept,
    tree(Step, Tabled, Levels, Own, Spare, Tree),
    Rest is Spare + Kept,
    trees(Steps, Tabled, Levels, Rest, Left, Trees).

replayed(Module:Call, Answer, Background-Target, Steps) :-
    b_setval(ilp_depth, Background),
    b_setval(ilp_target_depth, Target),
    entered(Module:Call, clause_steps(Module:Call, Steps)),
    copy_term_nat(Call, Found),
    Found =@= Answer.

clause_steps(Module:Goal, Steps) :-
    prolog_current_choice(Choice),
    (   predicate_property(Module:Goal, ssu)
    ->  rule(Module:Goal, Rule),
        matching(Rule, Head, Body),
        subsumes_term(Head, Goal),
        Head = Goal
    ;   clause(Module:Goal, Body)
    ),
    run(Body, Module, Choice, Steps, []).

matching((Left => Body), Head, (Guard, !, Body)) :-
    ( Left = (Head, Guard) -> true ; Head = Left, Guard = true ).
matching(?=>(Head, Body), Head, Body).
