:- module(ilp_hooks, [hooks/1, set_seed/2, pruned/2, violated/3, costs/2, refinements/2, lazy_constants/4]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(clauses).
:- use_module(examples).
:- use_module(guard).
:- use_module(intern).
:- use_module(modes).
:- use_module(notices).
:- use_module(prove).

/** <module> The predicates by which a task steers the search

A label is [Positives, Negatives, Literals]. Hooks are not held to the depth
bound, which is for proofs. An error in a hook ends the run, since going on
would break the user's rule.
*/

:- dynamic hypothesis/3, seed/1, bottom/1.
:- public hypothesis/3, seed/1, bottom/1.

%!  hooks(-Names) is det.
hooks(Names) :-
    findall(Name, ( hook(Name, Head), has_clauses(Head) ), Found),
    sort(Found, Names),
    (   memberchk(constraint, Names), bounded(users(aleph_false), 100 000, true)
    ->  definition_place(aleph_false/0, Place),
        refuse(constraint, Place, 'the background breaks a constraint, so no rule could be accepted',
               'correct the background, or this or a later constraint')
    ;   true
    ).

hook(prune, prune(_)).
hook(prune, prune(_, _)).
hook(constraint, aleph_false).
hook(refine, refine(_, _)).
hook(cost, cost(_, _, _)).

has_clauses(Head) :-
    functor(Head, Name, Arity),
    current_predicate(user:Name/Arity),
    predicate_property(user:Head, number_of_clauses(Count)),
    Count > 0.

ask(Goal, Call, Truth) :-
    inference_limit(Limit),
    bounded(without_depth_limit(ilp_depth, Goal), Limit, Outcome),
    (   Outcome = stopped(Why)
    ->  functor(Call, Name, Arity),
        definition_place(Name/Arity, Place),
        ( Why == exhausted -> Cause = 'it did not end' ; message_text(Why, Cause) ),
        brief(Call, Text),
        ( Call == aleph_false -> What = 'a constraint' ; format(atom(What), 'the hook `~w`', [Text]) ),
        refuse('hook-error', Place, 'in ~w: ~w'-[What, Cause], 'correct it')
    ;   Truth = Outcome
    ).

ask(Goal, Truth) :-
    ask(users(Goal), Goal, Truth).

% Call a hook, which does not exist until a task defines it.
users(Goal) :-
    Module = user,
    Module:Goal.

%!  set_seed(+Example, +Bottom) is det.
set_seed(Example, Code) :-
    example(Example, Atom),
    decode_clause(Code, Head, Body),
    retractall(seed(_)), assertz(seed(Atom)),
    retractall(bottom(_)), assertz(bottom((Head :- Body))).

%!  pruned(+Codes, -Truths) is det.
pruned(Codes, Truths) :-
    findall(Truth,
            ( member(Code, Codes),
              decode_clause(Code, Head, Body),
              (   member(Goal, [prune((Head :- Body)), prune(Head, Body)]),
                  has_clauses(Goal),
                  ask(Goal, true)
              ->  Truth = true
              ;   Truth = false
              )
            ),
            Truths).

%!  violated(+Labelled, +Context, -Truth) is det.
%   Whether a constraint is broken once the clause joins the theory Context.
violated([Code, Label], Context, Truth) :-
    decode_clause(Code, Head, Body),
    append(Context, [Code], Theory),
    setup_call_cleanup(assertz(hypothesis(Head, Body, Label), Reference),
                       with_theory(Theory, ask(aleph_false, Truth)),
                       erase(Reference)).

%!  costs(+Labelled, -Costs) is det.
%   A clause on which cost/3 fails has an infinite cost.
costs(Labelled, Costs) :-
    findall(Cost,
            ( member([Code, Label], Labelled),
              decode_clause(Code, Head, Body),
              Goal = cost((Head :- Body), Label, Value),
              ask(( users(Goal), Number is Value ), Goal, Truth),
              ( Truth == true -> Cost is float(Number) ; Cost is inf )
            ),
            Costs).

%!  refinements(+Code, -Codes) is det.
%   What refine/2 makes of a clause, or of `start`.
refinements(Code, '$ints'(Codes)) :-
    findall(Parent, written_as(Code, Parent), Parents),
    ask(findall(Child, ( member(Parent, Parents), users(refine(Parent, Child)) ), Children),
        refine(_, _), _),
    maplist(encode_clause, Children, Codes).

written_as(start, Start) :-
    !,
    member(Start, [false, aleph_false]).
written_as(Code, Clause) :-
    decode_clause(Code, Head, Body),
    ( Body == true, Clause = Head ; Clause = (Head :- Body) ).

%!  lazy_constants(+Mode, +Positive, +Negative, -Rows) is det.
%   Call a lazy mode with each input as [OnPositives, OnNegatives], from the lists
%   of ids given. Rows holds the ids of its constants, for each answer.
lazy_constants(Mode, Positive, Negative, '$ints'(Rows)) :-
    mode(Mode, Template, Declared, Places),
    ( integer(Declared) -> Recall = Declared ; Recall = 100 ),
    template(Template, Slots, Goal),
    lazy_slots(Places, Slots, Positive, Negative, Constants),
    ask(findall(Constants, limit(Recall, user:Goal), Answers), Goal, _),
    findall(Row, ( member(Answer, Answers), ground(Answer), term_ids(Answer, Row, []) ), Rows).

lazy_slots([], [], _, _, []).
lazy_slots([(+)-_|Places], [[Pos, Neg]|Slots], [PosIds|Positive], [NegIds|Negative], Constants) :-
    !,
    maplist(id_term, PosIds, Pos),
    maplist(id_term, NegIds, Neg),
    lazy_slots(Places, Slots, Positive, Negative, Constants).
lazy_slots([Sign-_|Places], [Slot|Slots], Positive, Negative, Constants) :-
    ( Sign == (#) -> Constants = [Slot|More] ; Constants = More ),
    lazy_slots(Places, Slots, Positive, Negative, More).
