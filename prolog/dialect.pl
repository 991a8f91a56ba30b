:- module(ilp_dialect, [install_dialect/0, declaration/1, declare/1, declare_all/2, declared/2, section/1]).
:- set_module(base(system)).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(notices).

/** <module> What Aleph and Progol directives declare

The peers' predicates are put in the module `ilp_peer`, from which `user`
inherits. So any directive can call them, and a background can still define a
predicate of the same name.
*/

:- dynamic declared/2, section/1.

%!  declared(?Declaration, ?Place) is nondet.
%   One of mode(Role, Recall, Atom), determination(Head, Body), set(Name, Value)
%   and lazy(Indicator), in the order given.

%!  section(-Section) is det.
%   Where the clauses being read belong: `background`, `pos` or `neg`.
section(background).

install_dialect :-
    op(200, fy, user:(#)),
    set_module(ilp_peer:base(system)),
    forall(meaning(Goal, _), assertz((ilp_peer:Goal :- ilp_dialect:declare(Goal)))),
    forall(command(Goal), assertz((ilp_peer:Goal :- throw(ilp_command(Goal))))),
    forall(service(Goal, Body), assertz((ilp_peer:Goal :- Body))),
    add_import_module(user, ilp_peer, end).

%!  declaration(+Goal) is semidet.
declaration(Goal) :-
    \+ \+ meaning(Goal, _).

%!  declare(+Goal) is det.
declare(Goal) :-
    meaning(Goal, Effects),
    current_place(Place),
    forall(member(Effect, Effects), record(Effect, Place)).

%!  declare_all(+Goals, +Place) is det.
declare_all(Goals, Place) :-
    set_place(Place),
    forall(member(Goal, Goals), declare(Goal)),
    set_place(none).

record(enter(Section), _) :-
    !,
    retractall(section(_)),
    assertz(section(Section)).
record(set(Name, Written), Place) :-
    !,
    (   atom(Name), ground(Written)
    ->  true
    ;   refuse(setting, Place, 'a setting needs a name and a value, and this holds a variable',
               'write both in lower case, as in `set(evalfn, compression)`')
    ),
    ( compound(Written), catch(Value is Written, error(_, _), fail) -> true ; Value = Written ),
    assertz(declared(set(Name, Value), Place)).
record(Declaration, Place) :-
    assertz(declared(Declaration, Place)).

meaning(modeh(Recall, Atom), [mode(head, Recall, Atom)]).
meaning(modeb(Recall, Atom), [mode(body, Recall, Atom)]).
meaning(modeh(Atom), [mode(head, 1, Atom)]).
meaning(modeb(Atom), [mode(body, *, Atom)]).
meaning(mode(Recall, Atom), [mode(head, Recall, Atom), mode(body, Recall, Atom)]).
meaning(determination(Head, Body), [determination(Head, Body)]).
meaning(lazy_evaluate(Indicator), [lazy(Indicator)]).
meaning(set(Name, Value), [set(Name, Value)]).
meaning(aleph_set(Name, Value), [set(Name, Value)]).
meaning(set(Flag), [set(Flag, true)]).
meaning(unset(Flag), [set(Flag, false)]).
meaning(noset(Name), [set(Name, default)]).
meaning(aleph_noset(Name), [set(Name, default)]).
meaning(noreductive, [set(reductive, false)]).
meaning(nosplit, [set(splitting, false)]).
meaning(commutative(Indicator), [set(commutative, Indicator)]).
meaning(symmetric(Indicator), [set(symmetric, Indicator)]).
meaning(abducible(Indicator), [set(abducible, Indicator)]).
meaning(positive_only(Indicator), [set(positive_only, Indicator)]).
meaning(model(Indicator), [set(model, Indicator)]).
meaning(aleph, []).
meaning(begin_bg, [enter(background)]).
meaning(end_bg, [enter(background)]).
meaning(begin_in_pos, [enter(pos)]).
meaning(end_in_pos, [enter(background)]).
meaning(begin_in_neg, [enter(neg)]).
meaning(end_in_neg, [enter(background)]).

% Commands that would start or steer a run of the peer.
command(Goal) :-
    member(Name, [ induce, induce_max, induce_cover, induce_tree, induce_theory, induce_clauses,
                   induce_modes, induce_features, induce_constraints, induce_incremental,
                   aleph_read_all, sat, rsat, reduce, show, write_rules, write_features, generalise, test
                 ]),
    between(0, 1, Arity),
    functor(Goal, Name, Arity).
command(read_all).
command(test(_, _, _, _)).

% What scripts, hooks and Progol's type definitions expect to find.
service(read_all(Stem), ilp_load:read_all(Stem, Stem, Stem)).
service(read_all(Background, Examples), ilp_load:read_all(Background, Examples, Examples)).
service(read_all(Background, Positives, Negatives), ilp_load:read_all(Background, Positives, Negatives)).
service(setting(Name, Value), ilp_dialect:setting(Name, Value)).
service(aleph_setting(Name, Value), ilp_dialect:setting(Name, Value)).
service(hypothesis(Head, Body, Label), ilp_hooks:hypothesis(Head, Body, Label)).
service(example_saturated(Example), ilp_hooks:seed(Example)).
service(bottom(Clause), ilp_hooks:bottom(Clause)).
service(in(Atom, Body), ( comma_list(Body, Atoms), member(Atom, Atoms) )).
service(any(_), true).
service(int(Term), integer(Term)).
service(nat(Term), ( integer(Term), Term >= 0 )).
service(constant(Term), atomic(Term)).

:- public setting/2.
setting(Name, Value) :-
    bagof(Each, Place^declared(set(Name, Each), Place), Values),
    last(Values, Value).
